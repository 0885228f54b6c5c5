/** Asks for the server's token. */

import { byId } from "./dom";

export function askForToken(wasRefused: boolean): Promise<string> {
  const dialog = byId("token-dialog", HTMLDialogElement);
  const input = byId("token", HTMLInputElement);
  byId("token-refused").hidden = !wasRefused;
  input.value = "";
  dialog.showModal();
  return new Promise((resolve) => {
    // Nothing works without it, so Escape does not close the dialog.
    dialog.onclose = () => dialog.showModal();
    byId("token-form").onsubmit = (event) => {
      event.preventDefault();
      dialog.onclose = null;
      dialog.close();
      resolve(input.value.trim());
    };
  });
}
