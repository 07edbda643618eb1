apiVersion: v2
name: grab
description: Describe a moment, and find it in a video library, with its start and end.
type: application
version: 0.2.0
appVersion: 0.2.0
# The preStop sleep action needs 1.30.
kubeVersion: ">=1.30.0-0"
