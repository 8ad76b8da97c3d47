// The token lives in localStorage, which no other port of this host can read.
const key = "slotkit-token";

export const hasToken = () => localStorage.getItem(key) !== null;

// keepToken stores a token, given by itself or in a link.
export const keepToken = (typed) => localStorage.setItem(key, encodeURIComponent(typed.split("token=").pop().trim()));

// call is request, for a caller that needs only the value.
export const call = async (path, body) => (await request(path, body)).value;

// request sends a GET, or a POST if there is a body. It returns {status, value}. Its error has a status if the server
// replied.
export async function request(path, body) {
  const response = await fetch(`api/${path}`, {
    headers: { Authorization: `Bearer ${localStorage.getItem(key)}`, "Content-Type": "application/json" },
    ...(body ? { method: "POST", body: JSON.stringify(body) } : { signal: AbortSignal.timeout(20000) }),
  });
  if (response.ok) return { status: response.status, value: await response.json() };
  // A 5xx comes from a tunnel, so the request may or may not have been handled.
  throw Object.assign(new Error((await response.text()).trim()), { status: response.status < 500 ? response.status : undefined });
}
