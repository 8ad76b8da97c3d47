// Numbers and times, worded as `mage report` does.

export const dollars = (cost) => `$${cost.toFixed(2)}`;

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
