// Sends a file by the tus protocol, so that a broken connection loses nothing that has arrived.

import { send, sendWithProgress } from "./api.js";

const TUS = { "Tus-Resumable": "1.0.0" };
const PIECE_BYTES = 64 * 2 ** 20;
const WAITS = [1, 2, 5, 10, 20]; // seconds, before each try that follows one which got nowhere

const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

/** Gives the address to send it to. */
export async function beginUpload(file, libraryId) {
  if (!file.size) throw Object.assign(new Error("The file is empty."), { lasting: true });
  const metadata = `filename ${base64(file.name)},library_id ${base64(libraryId)}`;
  const headers = { ...TUS, "Upload-Length": file.size, "Upload-Metadata": metadata };
  return (await send("POST", "/v1/uploads", { headers })).headers.get("Location");
}

/** From wherever the server has got to. */
export async function continueUpload(address, file, onProgress, signal) {
  for (let offset = 0, failures = 0; ;) {
    try {
      const known = await send("HEAD", address, { headers: TUS, signal });
      const received = Number(known.headers.get("Upload-Offset"));
      if (received > offset) failures = 0;
      for (offset = received; offset < file.size; failures = 0) {
        const piece = file.slice(offset, offset + PIECE_BYTES);
        const headers = { ...TUS, "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
        const report = (sent) => onProgress((offset + sent) / file.size);
        await sendWithProgress("PATCH", address, piece, headers, report, signal);
        offset += piece.size;
      }
      return;
    } catch (error) {
      if (signal.aborted || error.lasting || error.status === 401 || failures === WAITS.length) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000 * WAITS[failures++]));
    }
  }
}

/** If this fails, the server drops what has arrived in a few days. */
export const abandonUpload = (address) => send("DELETE", address, { headers: TUS }).catch(() => {});
