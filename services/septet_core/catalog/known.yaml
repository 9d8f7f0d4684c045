# Technologies that Septet recognises and does not build. Asking for one gets a warning by name,
# where an unknown word in a spec gets an error. An entry in the catalog takes precedence.

runtimes:
  node: {title: Node.js, aliases: [nodejs, node.js, javascript, typescript]}
  go: {title: Go, aliases: [golang]}
  java: {title: Java}
  kotlin: {title: Kotlin}
  scala: {title: Scala}
  rust: {title: Rust}
  ruby: {title: Ruby}
  php: {title: PHP}
  dotnet: {title: .NET, aliases: [.net, c#, csharp, asp.net]}
  elixir: {title: Elixir}
  cpp: {title: C++, aliases: [c++]}
  deno: {title: Deno}

frameworks:
  django: {title: Django, runtime: python, aliases: [django rest framework, drf]}
  flask: {title: Flask, runtime: python}
  tornado: {title: Tornado, runtime: python}
  litestar: {title: Litestar, runtime: python}
  aiohttp: {title: aiohttp, runtime: python}
  streamlit: {title: Streamlit, runtime: python}
  express: {title: Express, runtime: node, aliases: [expressjs, express.js, mern]}
  nestjs: {title: NestJS, runtime: node, aliases: [nest.js]}
  nextjs: {title: Next.js, runtime: node, aliases: [next.js]}
  fastify: {title: Fastify, runtime: node}
  react: {title: React, runtime: node, aliases: [reactjs, react.js]}
  vue: {title: Vue, runtime: node, aliases: [vuejs, vue.js, nuxt]}
  angular: {title: Angular, runtime: node}
  svelte: {title: Svelte, runtime: node, aliases: [sveltekit]}
  net-http: {title: net/http, runtime: go, aliases: [net/http]}
  gin: {title: Gin, runtime: go}
  spring-boot: {title: Spring Boot, runtime: java, aliases: [springboot, spring]}
  quarkus: {title: Quarkus, runtime: java}
  rails: {title: Ruby on Rails, runtime: ruby, aliases: [ruby on rails]}
  laravel: {title: Laravel, runtime: php}
  symfony: {title: Symfony, runtime: php}

resources:
  mariadb: {title: MariaDB, role: database}
  mongodb: {title: MongoDB, role: database, aliases: [mongo]}
  rabbitmq: {title: RabbitMQ, aliases: [rabbit]}
  kafka: {title: Kafka}
  oracle: {title: Oracle Database, role: database}
  sql-server: {title: SQL Server, role: database, aliases: [mssql, sqlserver]}
  sqlite: {title: SQLite, role: database}
  cassandra: {title: Cassandra, role: database}
  dynamodb: {title: DynamoDB, role: database}
  firestore: {title: Firestore, role: database}
  bigquery: {title: BigQuery, role: database}
  clickhouse: {title: ClickHouse, role: database}
  cockroachdb: {title: CockroachDB, role: database}
  neo4j: {title: Neo4j, role: database}
  elasticsearch: {title: Elasticsearch, aliases: [opensearch]}
  memcached: {title: Memcached, role: cache}
  nats: {title: NATS}
  sqs: {title: Amazon SQS}
  s3: {title: Amazon S3}
  minio: {title: MinIO}

targets:
  openshift: {title: OpenShift}
  ecs: {title: Amazon ECS, aliases: [aws ecs, fargate]}
  lambda: {title: AWS Lambda, aliases: [aws lambda]}
  aws: {title: AWS}
  azure: {title: Azure}
  gcp: {title: Google Cloud, aliases: [google cloud]}
  heroku: {title: Heroku}
  vercel: {title: Vercel}
  nomad: {title: Nomad}
  swarm: {title: Docker Swarm, aliases: [docker swarm]}

ci_systems:
  gitlab-ci: {title: GitLab CI, aliases: [gitlab]}
  jenkins: {title: Jenkins}
  circleci: {title: CircleCI, aliases: [circle ci]}
  travis: {title: Travis CI, aliases: [travis ci]}
  azure-pipelines: {title: Azure Pipelines, aliases: [azure devops]}
  bitbucket-pipelines: {title: Bitbucket Pipelines, aliases: [bitbucket]}
  cloud-build: {title: Cloud Build}
  tekton: {title: Tekton}

tools:
  terraform: {title: Terraform, aliases: [opentofu]}
  pulumi: {title: Pulumi}
  ansible: {title: Ansible}
  helm: {title: Helm}
  argocd: {title: Argo CD, aliases: [argo cd, argo]}
  istio: {title: Istio}
  nginx: {title: nginx}
  traefik: {title: Traefik}
  celery: {title: Celery}
  datadog: {title: Datadog}
  new-relic: {title: New Relic, aliases: [newrelic]}
  splunk: {title: Splunk}
  sentry: {title: Sentry}
  loki: {title: Loki}
  jaeger: {title: Jaeger}
  pagerduty: {title: PagerDuty}
  vault: {title: Vault}
  keycloak: {title: Keycloak}
  snyk: {title: Snyk}
  sonarqube: {title: SonarQube}
