# A small team on Cloud Run, with managed datastores and migrations.
name: clinic
targets: [cloud-run]

environments:
  staging: {project: clinic-staging, region: europe-west1}
  production:
    project: clinic-production
    region: europe-west1
    domain: clinic.example.com
    alert_email: oncall@example.com
    resources:
      db: {size: medium, storage_gb: 50}

services:
  bookings:
    framework: django
    description: Appointments and patients
    public: true
    owner: team-care
    uses: [db, cache, queue]
    calls: [documents]
    migrate: python manage.py migrate
    secrets: [STRIPE_KEY]
  documents:
    framework: express
    description: Renders letters as PDF
    owner: team-care
  reminders:
    runtime: go
    kind: worker
    owner: team-care
    uses: [queue]
    secrets: [SMS_API_KEY]
  purge:
    runtime: node
    kind: job
    schedule: "0 4 * * sun"
    uses: [db]

resources:
  db: {type: postgres}
  cache: {type: redis}
  queue: {type: rabbitmq}
