import { PicoError } from '@picomq/common'
import type { Metadata } from '@picomq/metadata'
import type { Engine } from '@picomq/s3stream'

/** The metadata, for a part that reads it only to answer requests. */
export type CurrentMetadata = Pick<
  Metadata,
  'read' | 'peek' | 'execute' | 'insist' | 'onChange'
> & {
  /** Gives the answer, or its failure, once this node is known not to have been replaced. */
  confirm<Result>(answer: Promise<Result>): Promise<Result>
}

/**
 * A node whose bucket another database has taken must not pass its own off as current. Finding out
 * may cost a request, so parts that poll the database read it directly.
 */
export function currentMetadata(
  metadata: Metadata,
  engine: Pick<Engine, 'confirmUnsealed'>,
): CurrentMetadata {
  async function confirm<Result>(answer: Promise<Result>): Promise<Result> {
    const [proof] = await Promise.allSettled([engine.confirmUnsealed(), answer])
    if (proof.status === 'fulfilled') return answer
    throw new PicoError('unavailable', proof.reason.message, { cause: proof.reason })
  }
  return {
    confirm,
    read: (work) => confirm(metadata.read(work)),
    peek: metadata.peek,
    execute: (name, args) => metadata.execute(name, args),
    insist: (name, args) => metadata.insist(name, args),
    onChange: (listener) => metadata.onChange(listener),
  }
}
