ci_systems:
  github-actions:
    title: GitHub Actions
    aliases: [gh actions, gha, github, actions de github]
    updater: Dependabot
    registry: ghcr.io
    starts_from: .github/workflows
    knows_default_branch: false  # A workflow's trigger takes no expression.
    code_owners: .github/CODEOWNERS
    has_subgroups: false
  gitlab-ci:
    title: GitLab CI
    aliases: [gitlab]
    updater: Renovate
    registry: registry.gitlab.com
    starts_from: .gitlab-ci.yml
    code_owners: .gitlab/CODEOWNERS
  jenkins:
    title: Jenkins
    updater: Renovate
    has_workload_identity: false
    starts_from: Jenkinsfile
    code_owners: CODEOWNERS

images:
  # The first two are Alpine, whose packages the GitLab jobs add.
  docker-cli: docker:29.7.2-cli
  gcloud: gcr.io/google.com/cloudsdktool/google-cloud-cli:572.0.0-alpine
  docker-engine: docker:29.7.2-dind
  renovate: renovate/renovate:44.115.9

# Where Renovate's name for an ecosystem is not Dependabot's.
renovate_managers: {pip: pip_requirements, docker: dockerfile}

github_runner: ubuntu-24.04
actions:
  actions/checkout: {tag: v7.0.1, commit: 3d3c42e5aac5ba805825da76410c181273ba90b1}
  actions/setup-node: {tag: v7.0.0, commit: 820762786026740c76f36085b0efc47a31fe5020}
  actions/setup-python: {tag: v7.0.0, commit: 5fda3b95a4ea91299a34e894583c3862153e4b97}
  actions/setup-java: {tag: v5.7.0, commit: b6effb05e454b25005698d916606bdc6ffcbf961}
  actions/upload-artifact: {tag: v7.0.0, commit: bbbca2ddaa5d8feaa63e36b76fdaad77386f024f}
  google-github-actions/auth: {tag: v3.0.0, commit: 7c6bc770dae815cd3e89ee6cdf493a5fab2cc093}
  google-github-actions/setup-gcloud: {tag: v3.0.1, commit: aa5489c8933f4cc7a4f7d45035b3b1440c9c10db}
