// Just enough of Kafka's wire format to send what no client library would.
import { once } from 'node:events'
import { connect } from 'node:net'
import { gzipSync } from 'node:zlib'
import { batchCrc, batchField, encodeBatch } from '@picomq/protocol/batch'

function int(size: number, value: number): Buffer {
  const bytes = Buffer.alloc(size)
  bytes.writeIntBE(value, 0, size)
  return bytes
}

const string = (text: string): Buffer => Buffer.concat([int(2, text.length), Buffer.from(text)])

function frame(key: number, version: number, fields: readonly Buffer[]): Buffer {
  const body = Buffer.concat([int(2, key), int(2, version), int(4, 1), string('rude'), ...fields])
  return Buffer.concat([int(4, body.length), body])
}

/** Produce v3 of one gzipped record, to partition 0. */
export function gzippedProduce(topic: string, body: Buffer): Buffer {
  const plain = encodeBatch([{ key: null, headers: [], body }], Date.now())
  const records = gzipSync(plain.subarray(batchField.records))
  const batch = Buffer.concat([plain.subarray(0, batchField.records), records])
  batch.writeInt16BE(1, batchField.attributes)
  batch.writeInt32BE(batch.length - batchField.leaderEpoch, batchField.length)
  batch.writeUInt32BE(batchCrc(batch), batchField.crc)
  const partition = [int(4, 1), int(4, 0), int(4, batch.length), batch]
  return frame(0, 3, [
    int(2, -1),
    int(2, -1),
    int(4, 30_000),
    int(4, 1),
    string(topic),
    ...partition,
  ])
}

/** OffsetCommit v2 from outside a group, of offset 0 for each partition. */
export function offsetCommit(
  { group, topic, metadata }: Record<'group' | 'topic' | 'metadata', string>,
  partitions: readonly number[],
): Buffer {
  const rest = Buffer.concat([Buffer.alloc(8), string(metadata)])
  const head = [string(group), int(4, -1), string(''), Buffer.alloc(8, 255), int(4, 1)]
  const offsets = partitions.flatMap((index) => [int(4, index), rest])
  return frame(8, 2, [...head, string(topic), int(4, partitions.length), ...offsets])
}

/** Sends a produce or a commit on a new connection, and gives its first partition's error code. */
export async function errorCodeFor(address: string, request: Buffer): Promise<number> {
  const { hostname, port } = new URL(`tcp://${address}`)
  const socket = connect(Number(port), hostname)
  socket.write(request)
  const closed = once(socket, 'close').then(() => Promise.reject(new Error('The node hung up')))
  const [answer] = (await Promise.race([once(socket, 'data'), closed])) as [Buffer]
  socket.destroy()
  return answer.readInt16BE(22 + answer.readInt16BE(12))
}
