# What builds and runs an adopted service that has no Dockerfile of its own, by runtime and version.
adoption:
  python:
    managers: [pip, poetry, uv, pipenv]
    # For a project that states none. Its pins are seldom new enough to have wheels for the latest.
    default_version: "3.12"
    pins: {poetry: 2.5.3, uv: 0.13.15, pipenv: 2026.14.2, gunicorn: 27.0.1, uvicorn: 0.58.0}
    versions:
      "3.10":
        build: python:3.10.21-trixie
        run: python:3.10.21-slim-trixie
        pins: {pipenv: 2026.10.3, uvicorn: 0.54.0}
      "3.11": {build: "python:3.11.16-trixie", run: "python:3.11.16-slim-trixie"}
      "3.12": {build: "python:3.12.14-trixie", run: "python:3.12.14-slim-trixie"}
      "3.13": {build: "python:3.13.15-trixie", run: "python:3.13.15-slim-trixie"}
      "3.14": {build: "python:3.14.7-trixie", run: "python:3.14.7-slim-trixie"}
    end_of_life:
      3.8.20:
        build: python:3.8.20-bookworm
        run: python:3.8.20-slim-bookworm
        pins: {poetry: 1.8.5, pipenv: 2024.4.1, gunicorn: 23.0.0, uvicorn: 0.33.0}
      3.9.25:
        build: python:3.9.25-trixie
        run: python:3.9.25-slim-trixie
        pins: {poetry: 2.2.1, pipenv: 2025.0.4, gunicorn: 23.0.0, uvicorn: 0.39.0}
  node:
    managers: [npm, pnpm, yarn, bun]
    default_version: "22"
    pins: {pnpm: "10", bun: 1.5.0}
    versions:
      "22": {build: "node:22.23.2-trixie", run: "node:22.23.2-trixie-slim"}
      "24": {build: "node:24.19.0-trixie", run: "node:24.19.0-trixie-slim"}
    end_of_life:
      18.20.8: {build: "node:18.20.8-bookworm", run: "node:18.20.8-bookworm-slim"}
      20.20.2: {build: "node:20.20.2-trixie", run: "node:20.20.2-trixie-slim"}
  go:
    managers: [go]
    default_version: "1.26"
    pins: {migrate: v4.20.1, goose: v3.30.2}
    versions:
      "1.26": {build: "golang:1.26.7-trixie", run: "alpine:3.24.1", run_with_apt: "debian:13.6-slim"}
      "1.27": {build: "golang:1.27.0-trixie", run: "alpine:3.24.1", run_with_apt: "debian:13.6-slim"}
  java:
    managers: [maven, maven-wrapper, gradle, gradle-wrapper]
    default_version: "17"
    versions:
      "8":
        build: eclipse-temurin:8u502-b07-jdk-noble
        run: eclipse-temurin:8u502-b07-jre-alpine-3.24
        run_with_apt: eclipse-temurin:8u502-b07-jre-noble
        tools: {maven: "maven:3.9.16-eclipse-temurin-8-noble", gradle: &gradle17 "gradle:9.7.1-jdk17-noble"}
      "11":
        build: eclipse-temurin:11.0.32_9-jdk-noble
        run: eclipse-temurin:11.0.32_9-jre-alpine-3.24
        run_with_apt: eclipse-temurin:11.0.32_9-jre-noble
        tools: {maven: "maven:3.9.16-eclipse-temurin-11-noble", gradle: *gradle17}
      "17":
        build: eclipse-temurin:17.0.20_8-jdk-noble
        run: eclipse-temurin:17.0.20_8-jre-alpine-3.24
        run_with_apt: eclipse-temurin:17.0.20_8-jre-noble
        tools: {maven: "maven:3.9.16-eclipse-temurin-17-noble", gradle: *gradle17}
      "21":
        build: eclipse-temurin:21.0.12_8-jdk-noble
        run: eclipse-temurin:21.0.12_8-jre-alpine-3.24
        run_with_apt: eclipse-temurin:21.0.12_8-jre-noble
        tools: {maven: "maven:3.9.16-eclipse-temurin-21-noble", gradle: "gradle:9.7.1-jdk21-noble"}
      "25":
        build: eclipse-temurin:25.0.4_7-jdk-noble
        run: eclipse-temurin:25.0.4_7-jre-alpine-3.24
        run_with_apt: eclipse-temurin:25.0.4_7-jre-noble
        tools: {maven: "maven:3.9.16-eclipse-temurin-25-noble", gradle: "gradle:9.7.1-jdk25-noble"}
