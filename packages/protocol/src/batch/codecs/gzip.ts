import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { type Decompressor, tooLarge } from './codec.js'

const trustedBytesMax = 16 * 1024 * 1024

const gunzipInPool = promisify(gunzip)

export const decompress: Decompressor = async (input, bytesMax) => {
  // With one chunk of output there is one trip to the thread pool, and nothing to join. The size
  // that gzip claims at its end is used only while a lie would cost little. Unused pages cost nothing.
  const claimed = input.length < 4 ? 0 : input.readUInt32LE(input.length - 4)
  const chunkSize =
    64 + (bytesMax > trustedBytesMax ? bytesMax : Math.min(bytesMax, claimed + 4096))
  try {
    return await gunzipInPool(input, { maxOutputLength: bytesMax, chunkSize })
  } catch (error) {
    const overflowed = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE'
    throw overflowed ? tooLarge(bytesMax) : error
  }
}
