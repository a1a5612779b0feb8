import {
  checkDocument,
  eachLeaf,
  isJsonNumber,
  isLong,
  type JsonObject,
  RejectedError,
} from '@picomq/connector-sdk'

/** Meilisearch reads a float as its digits times a power of ten, rounding each on its own. */
function asRead(float: number): number {
  const [mantissa = '', exponent] = Math.abs(float).toExponential().split('e')
  const digits = mantissa.replace('.', '')
  const power = Number(exponent) - digits.length + 1
  const scale = Number(`1e${Math.abs(power)}`)
  return Math.sign(float) * (power < 0 ? Number(digits) / scale : Number(digits) * scale)
}

/** Rejects a float whose last digit would change. Vectors and places are measures, and are let be. */
export function checkExact(fields: JsonObject): void {
  checkDocument(fields)
  eachLeaf(fields, (leaf, path) => {
    if (!isJsonNumber(leaf) || /^_(vectors|geo)\b/.test(path)) return
    const text = String(leaf)
    if (isLong(text, { unsigned: true }) || asRead(Number(text)) === Number(text)) return
    throw new RejectedError(
      `${path}: Meilisearch would change the last digit of ${text}; see allow_rounding`,
    )
  })
}
