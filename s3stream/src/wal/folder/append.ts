import type * as Fs from 'node:fs'

/** Frames to add to a log file. */
export interface AppendJob {
  readonly path: string
  /** Set if these are the file's first frames, so that it may have to be made. */
  readonly first:
    | { readonly folder: string; readonly markPath: string; readonly mark: Uint8Array }
    | undefined
  readonly position: number
  readonly bytes: Uint8Array
  /** The file's header, once the frames are durable. */
  readonly header: Uint8Array
  /** A file that is empty until someone starts to seal the log. */
  readonly fencePath: string
}

export interface DiskFailure {
  readonly code: string | undefined
  readonly message: string
}

export type AppendResult = 'durable' | 'fenced' | DiskFailure

/**
 * The writer writes and then looks at the fence. A sealer raises the fence and then reads. So
 * either this sees the fence, or the sealer sees these frames.
 *
 * This function's text is the disk thread's program, so it may use nothing but its arguments.
 */
export function append(fs: typeof Fs, job: AppendJob): AppendResult {
  function withFile<Result>(path: string, flags: string, use: (fd: number) => Result): Result {
    const fd = fs.openSync(path, flags, 0o600)
    try {
      return use(fd)
    } finally {
      fs.closeSync(fd)
    }
  }

  function attempt(step: () => AppendResult): AppendResult {
    try {
      return step()
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException
      return { code, message }
    }
  }

  function writeAll(fd: number, bytes: Uint8Array, position: number): void {
    for (let done = 0; done < bytes.length; ) {
      done += fs.writeSync(fd, bytes, done, bytes.length - done, position + done)
    }
  }

  function extend(fd: number): void {
    writeAll(fd, job.bytes, job.position)
    fs.fdatasyncSync(fd)
    writeAll(fd, job.header, 0)
  }

  /** The file gets its name only once it is durable, so that no power cut leaves it without a header. */
  function create(): void {
    withFile(`${job.path}.new`, 'w', (fd) => {
      writeAll(fd, job.header, 0)
      writeAll(fd, job.bytes, job.position)
      fs.fdatasyncSync(fd)
    })
    fs.renameSync(`${job.path}.new`, job.path)
  }

  /** The mark comes second, so that no power cut leaves it naming a file that is not there. */
  function record({ folder, markPath, mark }: NonNullable<AppendJob['first']>): void {
    // Windows cannot sync a folder. See `syncFolder`.
    if (process.platform === 'win32') withFile(job.path, 'r+', fs.fsyncSync)
    else withFile(folder, 'r', fs.fsyncSync)
    withFile(markPath, 'r+', (fd) => {
      writeAll(fd, mark, 0)
      fs.fdatasyncSync(fd)
    })
  }

  const written = attempt(() => {
    if (job.first && !fs.statSync(job.path, { throwIfNoEntry: false })) create()
    else withFile(job.path, 'r+', extend)
    if (job.first) record(job.first)
    return 'durable'
  })
  // Even after a failure: the file is missing if its sealer has swept it. The fence is opened anew
  // each time, since only that makes a network file system ask its server.
  return attempt(() =>
    withFile(job.fencePath, 'r', (fd) => fs.fstatSync(fd).size) > 0 ? 'fenced' : written,
  )
}
