// Templates are parsed before values are put in, so users' text can never become markup.

import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);
