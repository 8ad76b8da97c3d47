// Numbers and times, worded as `mage report` does.

function countTokens(tokens) {
  if (tokens < 1000) return tokens === 1 ? "1 token" : `${tokens} tokens`;
  return tokens < 999950 ? `${(tokens / 1e3).toFixed(1)}k tokens` : `${(tokens / 1e6).toFixed(1)}M tokens`;
}

// cost gives what a slot, a card or a report has spent, such as $1.20 + 34.0k tokens. It is empty for nothing.
export const cost = ({ cost_usd: dollars, tokens }) =>
  [dollars > 0 && `$${dollars.toFixed(2)}`, tokens > 0 && countTokens(tokens)].filter(Boolean).join(" + ");

// duration gives a length of time, such as 40s, 12m or 3h05m.
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return `${Math.round(seconds)}s`;
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, "0")}m`;
}

export const timeOfDay = (at) => new Date(at).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

export const weekday = (at) => new Date(at).toLocaleDateString([], { weekday: "short" });

export const date = (at) => new Date(at).toLocaleDateString([], { month: "short", day: "numeric" });

// stamp gives a time, with its day unless that is today.
export function stamp(at) {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return isToday ? timeOfDay(at) : `${weekday(at)} ${timeOfDay(at)}`;
}

export const slotName = ({ slot, host }) => (host ? `slot ${slot} on ${host}` : `slot ${slot}`);
