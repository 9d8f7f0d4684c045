# Two services with a database each, a shared cache, and a secret.
name: shop

services:
  orders:
    description: Takes and tracks orders
    owner: team-orders
    public: true
    uses: [orders-db, cache]
    calls: [billing]
    env: {LOG_LEVEL: info}
    slo: {availability: 99.95, latency_ms: 250}
  billing:
    description: Charges cards and issues invoices
    owner: team-payments
    size: medium
    uses: [billing-db, cache]
    secrets: [STRIPE_KEY]

resources:
  orders-db: {type: postgres, owner: team-orders}
  billing-db: {type: postgres, version: 17, owner: team-payments, host_port: 15432}
  cache: {type: redis}
