# Java on GKE with Jenkins, the strict profile, and a database that exists already.
name: ledger
targets: [kubernetes]
ci: jenkins
security: {profile: strict}

environments:
  test: {project: ledger-test, region: us-central1, cluster: main, services: {payments: {public: false}}}
  production:
    project: ledger-production
    region: us-central1
    cluster: main
    domain: pay.example.com
    tls: {certificate: pay-example-com}

services:
  payments:
    framework: spring-boot
    public: true
    owner: team-payments
    size: medium
    uses: [payments-db, transfers]
    calls: [accounts]
    secrets: [CARD_NETWORK_KEY]
    egress: [443]
    slo: {availability: 99.99}
  accounts:
    framework: net-http
    owner: team-accounts
    uses: [core-banking]
  settlement:
    runtime: java
    kind: job
    schedule: "0 22 * * 1-5"
    owner: team-payments
    uses: [payments-db]

resources:
  payments-db: {type: mysql, version: 8, storage_gb: 100}
  transfers: {type: rabbitmq}
  core-banking: {type: postgres, url_from: CORE_BANKING_URL, description: Run by the database team}
