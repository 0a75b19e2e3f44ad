// The line to the game master's program. It comes back by itself after a sleep or a restart.

const SILENCE_MS = 12000;
const RETRY_MS = 1000;
// After this long a request is no longer what its player meant.
const GIVE_UP_MS = 15000;

// A browser may forbid storage. The phone then has to join again after a reload.
const memory = new Map();
export function recall(key) {
  try { return localStorage.getItem(key) ?? memory.get(key); } catch { return memory.get(key); }
}
export function remember(key, value) {
  memory.set(key, value);
  try { localStorage.setItem(key, value); } catch { /* It is in memory. */ }
  return value;
}

const random = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), byte => byte.toString(16).padStart(2, '0')).join('');
export const phone = `phone=${recall('phone') ?? remember('phone', random())}`;

/** Calls `onState` with each whole state, and `onLine` with 'up', 'down' or 'revoked'. */
export function listen(onState, onLine) {
  let source, timer;
  const connectIn = delay => {
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  };
  const heard = () => {
    onLine('up');
    connectIn(SILENCE_MS);
  };
  function connect() {
    source?.close();
    source = new EventSource(`events?${phone}`);
    source.addEventListener('beat', heard);
    source.onmessage = event => {
      heard();
      onState(JSON.parse(event.data));
    };
    source.onerror = async () => {
      source.close();
      connectIn(RETRY_MS);
      const answer = await fetch('./', { method: 'HEAD' }).catch(() => null);
      if (answer?.status === 404) clearTimeout(timer);
      if (!answer?.ok) onLine(answer?.status === 404 ? 'revoked' : 'down');
    };
    connectIn(SILENCE_MS);
  }
  document.addEventListener('visibilitychange', () => document.hidden || connect());
  addEventListener('online', connect);
  connect();
}

/** Sends a request until it is answered. Each try has the same serial, so it applies once. Gives why it failed. */
export async function send(wish) {
  const serial = Math.max(Date.now(), Number(recall('serial') ?? 0) + 1);
  remember('serial', String(serial));
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify({ serial, wish }) };
  for (const end = Date.now() + GIVE_UP_MS; Date.now() < end;) {
    try {
      const response = await fetch(`requests?${phone}`, { ...request, signal: AbortSignal.timeout?.(5000) });
      if (response.ok) {
        const answer = await response.json();
        return answer === 'repeated' ? 'The program was restarted. The log shows whether that was done.' : answer.refused ?? null;
      }
      if (response.status !== 429 && response.status < 500) return 'The program did not take that request.';
    } catch { /* It is tried again. */ }
    await new Promise(resolve => setTimeout(resolve, RETRY_MS));
  }
  return 'There was no answer. Look at the log before you try again.';
}
