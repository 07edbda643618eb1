// Gives a video element its file if the browser can play that, and the server's proxy if not.

import { useEffect, useState } from "preact/hooks";

export function useSource(element, playback, timeToResume) {
  const [useProxy, setUseProxy] = useState(!document.createElement("video").canPlayType(playback.file_type ?? ""));
  const [error, setError] = useState(null);
  const [round, setRound] = useState(0);

  useEffect(() => {
    const video = element.current;
    setError(null);
    if (playback.error) return undefined;
    if (!useProxy) {
      video.onerror = () => setUseProxy(true);
      video.src = playback.file_url;
      return () => {
        video.onerror = null;
        video.removeAttribute("src");
        video.load(); // lets go of its connection
      };
    }
    const started = startProxy(video, playback.proxy_url, timeToResume, setError);
    return () => started.then((hls) => hls.destroy());
  }, [useProxy, round]);

  return {
    isProxy: useProxy,
    error: playback.error ? new Error(playback.error) : error,
    retry: playback.error ? () => location.reload() : () => setRound(round + 1),
  };
}

async function startProxy(video, url, timeToResume, onError) {
  const { default: Hls } = await import("hls.js");
  const patient = { ...Hls.DefaultConfig.fragLoadPolicy.default, maxTimeToFirstByteMs: 120_000 };
  const hls = new Hls({
    startPosition: timeToResume(),
    maxBufferLength: 12, // each segment costs the server an encoding
    maxMaxBufferLength: 12,
    backBufferLength: 120,
    maxFragLookUpTolerance: 0, // or a frame near a segment's end is looked for in the next
    fragLoadPolicy: { default: { ...patient, errorRetry: { ...patient.errorRetry, maxNumRetry: 2 } } },
    maxBufferHole: 0,
    enableWorker: false,
  });
  hls.on(Hls.Events.ERROR, (_, { fatal }) => {
    if (fatal)
      onError(new Error("This part of the video can't be played. Check that GRAB is running, and the file whole."));
  });
  // A browser answers a seek to just before what it holds with the first frame that it has. So seek again.
  hls.on(Hls.Events.FRAG_BUFFERED, (_, { frag }) => {
    const time = video.currentTime;
    if (video.paused && time >= frag.start && time < frag.end) video.currentTime = time;
  });
  hls.loadSource(url);
  hls.attachMedia(video);
  return hls;
}
