import { existsSync, readdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** Where `.ci/install` puts each conda environment. */
export const toolsFolder: string = process.env.PICO_TEST_TOOLS ?? '/opt/picomq-tools'

function binFolders(parent: string): string[] {
  if (!existsSync(parent)) return []
  return readdirSync(parent)
    .sort()
    .reverse()
    .map((name) => join(parent, name, 'bin'))
}

/**
 * The path of a program: on `PATH`, in Debian's Postgres folder, or in any tools environment.
 * Given `environment`, only that one is searched.
 */
export function findProgram(name: string, environment?: string): string | undefined {
  const folders = environment
    ? [join(toolsFolder, environment, 'bin')]
    : [
        ...(process.env.PATH ?? '').split(delimiter),
        '/usr/sbin',
        ...binFolders('/usr/lib/postgresql'),
        ...binFolders(toolsFolder),
      ]
  return folders.map((folder) => join(folder, name)).find(existsSync)
}

export function requireProgram(name: string, environment?: string): string {
  const path = findProgram(name, environment)
  if (path === undefined) throw new Error(`${name} is not installed: run .ci/install`)
  return path
}

/**
 * Whether to skip the tests that need a backend, which it names. With `CI=true` a missing backend
 * throws instead. By default the backend is the program of that name.
 *
 * @example describe.skipIf(missing('minio'))('on S3', () => {})
 */
export function missing(backend: string, present = findProgram(backend) !== undefined): boolean {
  if (present) return false
  if (process.env.CI === 'true') throw new Error(`${backend} is not installed: run .ci/install`)
  console.warn(`Skipping the tests that need ${backend}, which is not installed.`)
  return true
}
