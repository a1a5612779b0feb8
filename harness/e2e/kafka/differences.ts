export const isKnown = ({ api }) => api === 'ConsumerGroupHeartbeat'
