ci_systems:
  github-actions:
    title: GitHub Actions
    aliases: [gh actions, gha, github, actions de github]

github_runner: ubuntu-24.04
actions:
  actions/checkout: {tag: v7.0.1, commit: 3d3c42e5aac5ba805825da76410c181273ba90b1}
  actions/setup-node: {tag: v7.0.0, commit: 820762786026740c76f36085b0efc47a31fe5020}
  actions/setup-python: {tag: v7.0.0, commit: 5fda3b95a4ea91299a34e894583c3862153e4b97}
  actions/setup-java: {tag: v5.7.0, commit: b6effb05e454b25005698d916606bdc6ffcbf961}
