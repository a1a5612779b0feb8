// For targets that keep a number as a float or a 64-bit integer, and so may change it.

import { RejectedError } from './errors.js'
import { isJsonNumber, isJsonObject, type Json } from './json.js'
import { wholeText } from './payload.js'

/** Whether `float`, written to as many digits as `text` has, is the number that `text` spells. */
export function floatKeeps(text: string, float = Number(text)): boolean {
  if (!Number.isFinite(float)) return false
  if (String(float) === text) return true
  const [mantissa = ''] = text.split(/e/i)
  const significant = (written: string): string =>
    written.replace(/\D/g, '').replace(/^0+|0+$/g, '')
  const digits = significant(mantissa)
  if (digits === '' || digits.length > 100) return digits === ''
  return significant(float.toExponential(digits.length - 1).replace(/e.*/, '')) === digits
}

/** Whether `text` spells an integer of 64 bits, with a sign or, if `unsigned` is allowed, without. */
export function isLong(text: string, { unsigned = false } = {}): boolean {
  if (!/^-?\d{1,20}$/.test(text)) return false
  return BigInt(text) >= -(2n ** 63n) && BigInt(text) < 2n ** (unsigned ? 64n : 63n)
}

/** Visits each value that is no object or array, with the dotted names of the fields above it. */
export function eachLeaf(
  value: Json | undefined,
  visit: (leaf: Json, path: string) => void,
  path = '',
): void {
  if (Array.isArray(value)) {
    for (const item of value) eachLeaf(item, visit, path)
  } else if (isJsonObject(value)) {
    for (const name in value) eachLeaf(value[name], visit, path ? `${path}.${name}` : name)
  } else if (value !== undefined) visit(value, path)
}

/** Rejects a document with text that UTF-8 cannot hold, or a number that no 64-bit type can. */
export function checkDocument(document: Json): void {
  eachLeaf(document, (leaf, path) => {
    if (typeof leaf === 'string') wholeText(leaf)
    if (typeof leaf === 'number' || !isJsonNumber(leaf)) return
    const text = String(leaf)
    if (isLong(text, { unsigned: true }) || floatKeeps(text)) return
    throw new RejectedError(`${path}: the target would round ${text.slice(0, 80)}`)
  })
}
