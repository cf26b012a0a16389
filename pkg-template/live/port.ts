// Frames across a `MessagePort`. A loop opens a channel of its own, and asks there for one frame at a time, so nothing
// queues up, and nothing is sent to a worker that is busy or gone.
import { onAbort } from '../runtime/abort.js';
import { TensorprepError, type ErrorCode } from '../runtime/error.js';
import { unreadable } from '../sources/capture.js';
import type { FrameReader } from './frame-reader.js';

/**
 * No event tells that a worker has died, but its Web Locks are then released. So a loop holds one while it runs, and
 * names it. A lock is seen only within its origin.
 */
type Request = 'read' | 'close' | { lock: string; origin: string };
type Reply = { frame?: VideoFrame; dropped: number } | { code: ErrorCode; message: string };

/** Answers each loop that connects to `port`, from a reader of its own. */
export function serveFrames(port: MessagePort, open: () => FrameReader, signal: AbortSignal | undefined): void {
  port.onmessage = ({ ports: [channel] }) => serveLoop(channel, open(), signal);
}

function serveLoop(channel: MessagePort, reader: FrameReader, signal: AbortSignal | undefined): void {
  const close = () => {
    stopListening?.();
    reader.close();
  };
  const stopListening = signal && onAbort(signal, close);
  if (signal?.aborted) close();
  channel.onmessage = ({ data: request }: MessageEvent<Request>) => {
    if (request === 'read') void sendFrame(channel, reader);
    else if (request === 'close') close();
    else if (request.origin === origin) void navigator.locks.request(request.lock, close);
  };
}

async function sendFrame(channel: MessagePort, reader: FrameReader): Promise<void> {
  let frame: VideoFrame | undefined;
  try {
    frame = await reader.read();
    channel.postMessage({ frame, dropped: reader.dropped } satisfies Reply, frame ? [frame] : []);
  } catch (cause) {
    const { code, message } = unreadable('source', cause, 'gave a frame that could not be sent');
    channel.postMessage({ code, message } satisfies Reply);
  } finally {
    frame?.close();
  }
}

/** The receiving end. */
export class PortReader implements FrameReader {
  dropped = 0;
  readonly #channel: MessagePort;
  #isClosed = false;
  #unlock?: () => void;
  /** Settles the read that is pending. */
  #settle?: (reply: Reply) => void;

  constructor(port: MessagePort) {
    const { port1, port2 } = new MessageChannel();
    this.#channel = port1;
    port1.onmessage = ({ data }) => this.#receive(data);
    port1.onmessageerror = () =>
      this.#receive({ code: 'unsupported', message: 'frames can only be sent to a dedicated worker of their page' });
    port.postMessage(null, [port2]);
    this.#holdLock();
  }

  async read(): Promise<VideoFrame | undefined> {
    if (this.#isClosed) return undefined;
    this.#request('read');
    const reply = await new Promise<Reply>((resolve) => (this.#settle = resolve));
    if ('code' in reply) throw new TensorprepError(reply.code, reply.message);
    this.dropped = reply.dropped;
    return reply.frame;
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#unlock?.();
    this.#request('close');
    // A frame may be on its way, so the channel stays open for the reply to a pending read.
    if (this.#settle) this.#settle({ dropped: this.dropped });
    else this.#channel.close();
  }

  #receive(reply: Reply): void {
    if (this.#isClosed) {
      if ('frame' in reply) reply.frame?.close();
      return this.#channel.close();
    }
    this.#settle?.(reply);
    this.#settle = undefined;
  }

  #request(request: Request): void {
    this.#channel.postMessage(request);
  }

  /** An insecure or sandboxed context has no locks. There, a dead worker's reader stays open until the abort. */
  #holdLock(): void {
    if (!navigator.locks) return;
    const lock = `tensorprep-frames-${crypto.randomUUID()}`;
    const closed = new Promise<void>((resolve) => (this.#unlock = resolve));
    const hold = () => {
      this.#request({ lock, origin });
      return closed;
    };
    navigator.locks.request(lock, hold).catch(() => {});
  }
}
