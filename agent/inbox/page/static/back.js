// An open form has an entry of its own in the browser's history, so that Back closes the form and nothing else.

const isOnFormEntry = () => history.state?.isForm === true;
let leaving = null; // a promise, while the browser goes back

export function pushFormEntry() {
  if (!isOnFormEntry()) history.pushState({ isForm: true }, "");
}

// popFormEntry resolves once the browser has left the entry. A link that was followed sooner would be undone.
export function popFormEntry() {
  if (!isOnFormEntry()) return Promise.resolve();
  leaving ??= new Promise((resolve) => {
    const arrived = () => {
      leaving = null;
      resolve();
    };
    addEventListener("popstate", arrived, { once: true });
    history.back();
  });
  return leaving;
}

// No form is open after a reload.
if (isOnFormEntry()) history.replaceState(null, "");
