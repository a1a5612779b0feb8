import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { PicoError } from './errors.js'

// `decodeStoredText` is for what it is too late to refuse: bytes that are not text give U+FFFD.
export { getBOMEncoding, legacyHookDecode as decodeStoredText }

/** A file as editors save it: UTF-8, or UTF-16 behind a byte order mark. `what` names it in errors. */
export function decodeText(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes)
  } catch (cause) {
    throw new PicoError('bad_request', `${what} is not UTF-8 text: save it as UTF-8`, { cause })
  }
}
