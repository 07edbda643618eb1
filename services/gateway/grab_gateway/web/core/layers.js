// A video is indexed in layers: its pictures first, and then its words.

export const WORD_LAYERS = { speech: "Speech", text: "On-screen text" };

/** What stands before a piece of a layer, where it is given as a reason or as evidence. */
export const FOUND_AS = { visual: "Seen", speech: "Said", text: "On screen" };

export const isSearchable = (status) => ["ready", "partial"].includes(status);

/** A layer that is about to be made again stays ready, with its progress back at 0. */
export const isUnderWay = ({ layers, layer_progress }, layer) =>
  ["queued", "indexing"].includes(layers[layer]) || (isSearchable(layers[layer]) && layer_progress[layer] < 1);
