import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { PicoError } from '@picomq/common'
import { type Decompressor, tooLarge } from './codec.js'

// Node 20 has no zstd, so libzstd runs as WebAssembly, on threads of its own.
const script = new URL('../../../workers/zstd.js', import.meta.url)

/** WebAssembly memory never shrinks, so a thread is ended once it is idle or has grown. */
const idleMsMax = 30_000
const reusedAfterBytesMax = 16 * 1024 * 1024

type Reply = Uint8Array | 'too_large' | 'damaged'

const idle: { worker: Worker; timer: NodeJS.Timeout }[] = []

export const decompress: Decompressor = async (bytes, bytesMax) => {
  const worker = takeWorker()
  const input = new Uint8Array(bytes)
  worker.postMessage({ input, bytesMax }, [input.buffer])
  const [reply] = (await once(worker, 'message').catch((cause: unknown) => {
    throw new PicoError('internal', 'the zstd thread failed', { cause })
  })) as [Reply]

  if (bytes.length + (reply === 'too_large' ? bytesMax : reply.length) > reusedAfterBytesMax) {
    await worker.terminate()
  } else {
    keepWorker(worker)
  }
  if (reply === 'too_large') throw tooLarge(bytesMax)
  if (reply === 'damaged') throw new Error('its frames are damaged')
  return Buffer.from(reply.buffer, reply.byteOffset, reply.length)
}

function takeWorker(): Worker {
  const kept = idle.pop()
  if (kept === undefined) return new Worker(script, { execArgv: [] })
  clearTimeout(kept.timer)
  kept.worker.ref()
  return kept.worker
}

function keepWorker(worker: Worker): void {
  // Timers fire oldest first, and workers are taken newest first.
  const timer = setTimeout(() => void idle.shift()?.worker.terminate(), idleMsMax).unref()
  worker.unref()
  idle.push({ worker, timer })
}
