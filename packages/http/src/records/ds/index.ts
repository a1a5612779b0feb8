import type { Frontend } from '../frontend.js'
import { refuse } from './errors.js'
import { read } from './read.js'
import { create, inspect } from './topic.js'
import { write } from './write.js'

export const ds: Frontend = { create, write, read, inspect, refuse }
