import { fileURLToPath } from 'node:url'
import base from '../../../vitest.config.js'

export default {
  ...base,
  root: fileURLToPath(new URL('.', import.meta.url)),
  test: {
    ...base.test,
    include: ['*.check.ts'],
    maxWorkers: 1,
    testTimeout: 1_200_000,
    hookTimeout: 600_000,
  },
}
