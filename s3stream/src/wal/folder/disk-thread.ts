import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { type AppendJob, type AppendResult, append } from './append.js'

const program = `
const fs = require('node:fs')
const port = require('node:worker_threads').workerData
port.on('message', (job) => {
  // A buffer that was handed over goes back, since this thread seldom collects its garbage.
  const { buffer } = job.bytes
  port.postMessage((${append})(fs, job), buffer instanceof SharedArrayBuffer ? [] : [buffer])
})`

interface Running {
  readonly worker: Worker
  readonly port: MessagePort
}

/**
 * Appends on a thread of its own. Through Node's pool, each system call would wait for a turn of a
 * busy event loop, and queue behind reads and flushes.
 */
export class DiskThread {
  readonly #waiting: ((result: AppendResult) => void)[] = []
  #running: Running | undefined = this.#start()
  #last: Promise<unknown> = Promise.resolve()
  #closed = false

  /** Takes `job.bytes` away from the caller, unless their memory is shared. */
  run(job: AppendJob): Promise<AppendResult> {
    if (this.#closed) return Promise.resolve({ code: undefined, message: 'the WAL is closed' })
    const result = new Promise<AppendResult>((resolve) => {
      const { buffer } = job.bytes
      this.#running ??= this.#start()
      const { worker, port } = this.#running
      port.postMessage(job, buffer instanceof SharedArrayBuffer ? undefined : [buffer])
      if (this.#waiting.push(resolve) === 1) worker.ref()
    })
    this.#last = result
    return result
  }

  /** Takes a result that is ready, which would otherwise wait for the end of a long turn. */
  poll(): void {
    const ready = this.#running && receiveMessageOnPort(this.#running.port)
    if (ready) this.#settle(ready.message)
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.#last
    await this.#running?.worker.terminate()
  }

  #settle(result: AppendResult): void {
    this.#waiting.shift()?.(result)
    if (this.#waiting.length === 0) this.#running?.worker.unref()
  }

  #start(): Running {
    const { port1: port, port2: theirs } = new MessageChannel()
    const worker = new Worker(program, {
      eval: true,
      execArgv: [],
      workerData: theirs,
      transferList: [theirs],
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    })
    let message = 'the disk thread ended'
    port.on('message', (result: AppendResult) => this.#settle(result)).unref()
    worker.on('error', (error) => {
      message = error.message
    })
    worker.on('exit', () => {
      // A late result must not be taken for that of the next thread's job.
      port.removeAllListeners('message').close()
      this.#running = undefined
      for (const resolve of this.#waiting.splice(0)) resolve({ code: undefined, message })
    })
    worker.unref()
    return { worker, port }
  }
}
