// Requests to the server, and the token that they carry.

// The token lives in localStorage, which no other port of this host can read.
const key = "slotkit-token";

// How long a request may take, in milliseconds. A POST may wait for a session or for the forge.
const readTimeout = 20_000;
const writeTimeout = 30_000;

let offered = null; // {token, refused}, until the server has judged it

export const hasToken = () => localStorage.getItem(key) !== null;

// keepToken stores a token, given by itself or in a link. All tabs share the stored one, so it is replaced only by one
// that the server accepts. Otherwise refused is called.
export function keepToken(typed, refused = () => {}) {
  const token = encodeURIComponent(typed.split("token=").pop().trim());
  if (hasToken()) offered = { token, refused };
  else localStorage.setItem(key, token);
}

// tryOffered leaves the offer for the next request if the server gives no verdict.
async function tryOffered() {
  const offer = offered;
  const { ok, status } = await send("board", offer.token, undefined, readTimeout);
  if (offer !== offered || (!ok && status !== 401)) return;
  offered = null;
  if (ok) localStorage.setItem(key, offer.token);
  else offer.refused();
}

function send(path, token, body, timeout) {
  return fetch(`api/${path}`, {
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    signal: AbortSignal.timeout(timeout),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
}

// call is request, for a caller that needs only the value.
export const call = async (path, body, timeout) => (await request(path, body, timeout)).value;

// request sends a GET, or a POST if there is a body. It returns {status, value}. Its error has a status if the server
// replied in time.
export async function request(path, body, timeout = body ? writeTimeout : readTimeout) {
  if (offered) await tryOffered();
  const response = await send(path, localStorage.getItem(key), body, timeout);
  if (response.ok) return { status: response.status, value: await response.json() };
  // A 5xx comes from a tunnel, so the request may or may not have been handled.
  throw Object.assign(new Error((await response.text()).trim()), { status: response.status < 500 ? response.status : undefined });
}
