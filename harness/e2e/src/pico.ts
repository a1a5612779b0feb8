import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  awsEnv,
  type Program,
  type ProgramOptions,
  type ProgramResult,
  runProgram,
  spawnProgram,
  tempFolder,
} from '@picomq/harness-services'

export const picoEntry: string = fileURLToPath(
  new URL('../../../packages/cli/bin/run.js', import.meta.url),
)

export interface PicoOptions extends Pick<ProgramOptions, 'stdin' | 'env' | 'cwd' | 'user'> {
  /** Flags for Node itself, such as `--cpu-prof`. */
  readonly nodeArgs?: readonly string[]
  /** As `ulimit -n` sets it. */
  readonly openFilesMax?: number
}

/** How to run the built `pico`, apart from the developer's own variables and profiles. */
export function picoCommand(args: readonly string[], options: PicoOptions = {}): ProgramOptions {
  const inherited = Object.keys(process.env).filter((name) => /^(PICO|AWS)_/.test(name))
  const folder = tempFolder('pico')
  const { openFilesMax, nodeArgs = [] } = options
  const limited = openFilesMax ? ['sh', '-c', `ulimit -n ${openFilesMax} && exec "$@"`, 'sh'] : []
  const [command = '', ...rest] = [...limited, process.execPath, ...nodeArgs, picoEntry, ...args]
  return {
    ...options,
    command,
    args: rest,
    cwd: options.cwd ?? folder,
    env: {
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      ...awsEnv,
      // Under `test`, oclif would look for the TypeScript sources.
      NODE_ENV: undefined,
      PICO_CONFIG: join(folder, 'config.json'),
      ...options.env,
    },
  }
}

/** Runs `pico` to its end, whatever its exit code. */
export function runPico(args: readonly string[], options?: PicoOptions): Promise<ProgramResult> {
  return runProgram(picoCommand(args, options))
}

/** Starts a `pico` that goes on running, such as `tail -f`. */
export function spawnPico(args: readonly string[], options?: PicoOptions): Program {
  return spawnProgram(picoCommand(args, options))
}
