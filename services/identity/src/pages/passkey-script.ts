import { html } from './html.ts';

/** Works each button that has `data-passkey`: asks the browser for a passkey, and sends its answer with the form. */
export const PASSKEY_SCRIPT = html`addEventListener('click', async (event) => {
  const button = event.target;
  if (!button.dataset?.passkey) return;
  event.preventDefault();
  if (!button.form.reportValidity()) return;
  const options = JSON.parse(button.dataset.passkey);
  try {
    const credential = await (options.rp
      ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) })
      : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }));
    button.form.elements.passkey.value = JSON.stringify(credential);
    button.form.submit();
  } catch (error) {
    const problem = button.nextElementSibling;
    problem.hidden = false;
    problem.textContent = {
      InvalidStateError: 'You have already added this passkey.',
      NotAllowedError: 'No passkey was given. Try again, or use a code.',
      TypeError: 'This browser cannot use passkeys here. Update it, or use a code.',
    }[error.name] ?? 'The passkey did not work. ' + error.message;
  }
});`;
