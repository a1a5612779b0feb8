export * from './database.js'
export * from './values.js'
