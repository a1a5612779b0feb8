import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { gzipSync } from 'node:zlib'
import * as batches from '../../../packages/protocol/dist/batch/index.js'
import { badInput, unlessRefused } from '../refusals.js'

const { batchCrc, batchField, checkBatch, decodeBatch, encodeBatch } = batches
const require = createRequire(new URL('../../../packages/protocol/', import.meta.url))

export async function seeds() {
  const zstd = require('@bokuweb/zstd-wasm')
  await zstd.init()
  const snappy = require('snappy').compressSync
  const framedSnappy = (bytes) => {
    const header = Buffer.from('82534e41505059000000000100000001000000', 'hex')
    return Buffer.concat([header, Buffer.of(snappy(bytes).length), snappy(bytes)])
  }
  const headers = [{ name: 'h', value: null }]
  const record = { key: Buffer.from('k'), headers, body: Buffer.from('abc'.repeat(20)) }
  const plain = encodeBatch([record, record], 1000)
  return [
    [0, (bytes) => bytes],
    [1, gzipSync],
    [2, snappy],
    [2, framedSnappy],
    [3, require('lz4-napi').compressFrameSync],
    [4, zstd.compress],
  ].map(([codec, compress]) => {
    const records = compress(plain.subarray(batchField.records))
    const batch = Buffer.concat([plain.subarray(0, batchField.records), records])
    batch.writeInt16BE(codec, batchField.attributes)
    return batch
  })
}

/** A batch that passes the check decodes. The length and checksum are mended, to get past them. */
export async function fuzz(batch) {
  if (batch.length >= batchField.records && batch[0] === 0) {
    batch.writeInt32BE(batch.length - batchField.leaderEpoch, batchField.length)
    batch.writeUInt32BE(batchCrc(batch), batchField.crc)
  }
  if (!(await unlessRefused(badInput, async () => (await checkBatch(batch)) ?? true))) return
  assert.equal((await decodeBatch(batch)).length, batch.readInt32BE(batchField.recordCount))
}
