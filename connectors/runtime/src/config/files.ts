import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { decodeText } from '@picomq/common/text'
import { FatalError, messageOf } from '@picomq/connector-sdk'
import { parse, TomlError } from 'smol-toml'

export type Table = Record<string, unknown>

/** Reads UTF-8, or UTF-16 with a byte order mark. Lines end in `\n`, however they were saved. */
export async function readText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((cause) => {
    throw new FatalError(`cannot read the file: ${messageOf(cause)}`, { cause })
  })
  return decodeText(bytes, 'the file').replace(/\r\n?/g, '\n')
}

export async function readToml(file: string): Promise<Table> {
  const text = await readText(file)
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' })
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the message quotes the file, which may hold a password.
    throw new FatalError(
      `line ${error.line}, column ${error.column}: ${error.message.split('\n')[0]}`,
    )
  }
}

/** A path in a definition: beside the definitions if it is there, else in the working folder. */
export function locate(folder: string, path: string): string {
  const beside = resolve(folder, path)
  return existsSync(beside) || !existsSync(path) ? beside : resolve(path)
}

/** Runs `task`, and puts `place` before each line of its error. */
export async function naming<Result>(
  place: string,
  task: () => Promise<Result> | Result,
): Promise<Result> {
  try {
    return await task()
  } catch (cause) {
    throw new FatalError(
      messageOf(cause).replace(/^/gm, () => `${place}: `),
      { cause },
    )
  }
}
