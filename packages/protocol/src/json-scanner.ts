import { PicoError } from '@picomq/common'

export const jsonDepthMax = 1000

// JSON's grammar and UTF-8, as a table from a state and a byte to the next state. Brackets, commas
// and the ends of strings need the stack, so for those the table names an action instead.
const action = { open: 250, close: 251, comma: 252, endString: 253, fail: 255 } as const
const table = new Uint8Array(64 * 256).fill(action.fail)
let stateCount = 0

/** Takes characters, in which `a-z` is a range. */
function on(from: number, characters: string, to: number): void {
  for (const [range = ''] of characters.matchAll(/.-.|./gs)) {
    const row = from * 256
    table.fill(to, row + range.charCodeAt(0), row + range.charCodeAt(range.length - 1) + 1)
  }
}

function state(...moves: [characters: string, to: number][]): number {
  for (const [characters, to] of moves) on(stateCount, characters, to)
  return stateCount++
}

const space = ' \t\n\r'

/** A state that stays as it is over `characters`. */
function repeating(characters: string, ...moves: [characters: string, to: number][]): number {
  return state([characters, stateCount], ...moves)
}

const text = repeating(' -\x7f', ['"', action.endString])
const hex = (to: number): number => state(['0-9a-fA-F', to])
on(text, '\\', state(['"\\/bfnrt', text], ['u', hex(hex(hex(hex(text))))]))
const oneMore = state(['\x80-\xbf', text])
const twoMore = state(['\x80-\xbf', oneMore])
on(text, '\xc2-\xdf', oneMore)
on(text, '\xe1-\xef', twoMore)
on(text, '\xf1-\xf3', state(['\x80-\xbf', twoMore]))
// These exclude overlong forms, surrogates, and what lies past U+10FFFF.
on(text, '\xe0', state(['\xa0-\xbf', oneMore]))
on(text, '\xed', state(['\x80-\x9f', oneMore]))
on(text, '\xf0', state(['\x90-\xbf', twoMore]))
on(text, '\xf4', state(['\x80-\x8f', twoMore]))

const afterValue = repeating(space, [',', action.comma], [']}', action.close])
const ends: [string, number][] = [
  [space, afterValue],
  [',', action.comma],
  [']}', action.close],
]
const exponent = repeating('0-9', ...ends)
const afterE = state(['0-9', exponent], ['-+', state(['0-9', exponent])])
const fraction = repeating('0-9', ['eE', afterE], ...ends)
const afterPoint = state(['0-9', fraction])
const zero = state(['.', afterPoint], ['eE', afterE], ...ends)
const whole = repeating('0-9', ['.', afterPoint], ['eE', afterE], ...ends)
const word = (rest: string): number =>
  [...rest].reduceRight((to, letter) => state([letter, to]), afterValue)
const starts: [string, number][] = [
  ['"', text],
  ['[{', action.open],
  ['0', zero],
  ['1-9', whole],
  ['-', state(['0', zero], ['1-9', whole])],
  ['t', word('rue')],
  ['f', word('alse')],
  ['n', word('ull')],
]
const value = repeating(space, ...starts)
const firstItem = repeating(space, ...starts, [']', action.close])
const afterName = repeating(space, [':', value])
const name = repeating(space, ['"', text])
const firstName = repeating(space, ['"', text], ['}', action.close])

const openArray = 0x5b

/** Told of each bracket and comma, with the number of containers that it lies in or bounds. */
export type PunctuationListener = (position: number, depth: number) => void

/** Checks that bytes are one JSON value in UTF-8, in as many steps as wanted, and builds nothing. */
export class JsonScanner {
  position = 0
  readonly #bytes: Uint8Array
  readonly #listener: PunctuationListener | undefined
  readonly #depthMax: number
  /** Only for an input that is long enough to repay the view. */
  readonly #words: DataView | undefined
  /** The opening bracket of each container that is open. */
  readonly #open: number[] = []
  #state = value
  #afterString = afterValue

  constructor(bytes: Uint8Array, listener?: PunctuationListener, depthMax = jsonDepthMax) {
    this.#depthMax = depthMax
    this.#bytes = bytes
    if (bytes.length > 256) this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    this.#listener = listener
  }

  /** Checks up to `length` more bytes. Gives `true` once all are done, or throws `bad_request`. */
  step(length = Infinity): boolean {
    const bytes = this.#bytes
    const end = Math.min(bytes.length, this.position + length) | 0
    let current = this.#state
    for (let at = this.position; at < end; at++) {
      let next = table[(current << 8) | (bytes[at] as number)] as number
      // Runs within one state, above all in strings, need not wait for each look-up in turn.
      if (next === current) {
        const row = current << 8
        if (current === text && this.#words) at = skipPlainText(this.#words, at + 1, end) - 1
        while (at + 1 < end && table[row | (bytes[at + 1] as number)] === current) at++
      } else if (next >= action.open) next = this.#act(next, at)
      current = next
    }
    this.#state = current
    this.position = end
    if (end < bytes.length) return false
    if (this.#open.length === 0 && table[(current << 8) | 0x20] === afterValue) return true
    throw new PicoError('bad_request', `it ends too soon, after ${end} bytes`)
  }

  #act(kind: number, at: number): number {
    if (kind === action.endString) {
      const next = this.#afterString
      this.#afterString = afterValue
      return next
    }
    const open = this.#open
    const byte = this.#bytes[at] as number
    if (kind === action.open && open.push(byte) > this.#depthMax) {
      throw new PicoError('bad_request', `it is nested more than ${this.#depthMax} deep`)
    }
    const depth = open.length
    const inner = depth > 0 ? (open[depth - 1] as number) : 0
    // In ASCII, each closing bracket comes two after its opening one.
    if (kind === action.fail || depth === 0 || (kind === action.close && byte !== inner + 2)) {
      const printable = byte > 0x20 && byte < 0x7f
      const shown = printable ? `"${String.fromCharCode(byte)}"` : `0x${byte.toString(16)}`
      const hint = byte > 0x7f ? ', where it must be UTF-8 text' : ''
      throw new PicoError('bad_request', `it has an unexpected ${shown} at byte ${at}${hint}`)
    }
    this.#listener?.(at, depth)
    if (kind === action.close) open.pop()
    const namesNext = kind !== action.close && inner !== openArray
    this.#afterString = namesNext ? afterName : afterValue
    if (kind === action.close) return afterValue
    if (kind === action.open) return namesNext ? firstName : firstItem
    return namesNext ? name : value
  }
}

/** Passes four bytes at a time, for as long as all are ASCII other than controls, `"` and `\`. */
function skipPlainText(words: DataView, from: number, end: number): number {
  let at = from
  for (; at + 4 <= end; at += 4) {
    const word = words.getInt32(at, true)
    // Each subtraction sets the top bit of a byte that is below what it takes away.
    const quotes = (word ^ 0x22222222) - 0x01010101
    const backslashes = (word ^ 0x5c5c5c5c) - 0x01010101
    if ((word | (word - 0x20202020) | quotes | backslashes) & 0x80808080) break
  }
  return at
}
