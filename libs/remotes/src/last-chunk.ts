import { type Dispatcher, util } from 'undici';

/**
 * undici pauses for a slow reader even after the body's last byte. If the other side then closes a connection that it
 * had not said it would, as Tinyproxy does, the whole answer fails. So there is no pause after that byte.
 */
export function finishAtLastChunk(handler: Dispatcher.DispatchHandler): void {
  const { onHeaders, onData } = handler;
  let left = Number.NaN;
  handler.onHeaders = (status, headers, resume, text) => {
    left = Number(util.parseHeaders(headers)['content-length']);
    return onHeaders?.call(handler, status, headers, resume, text) ?? true;
  };
  handler.onData = (chunk) => {
    left -= chunk.length;
    return onData?.call(handler, chunk) !== false || left === 0;
  };
}
