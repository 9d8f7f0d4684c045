# The words that the reader knows beside the catalog's names. Accents and apostrophes are left out.

# Any one of these makes a text a request for a platform.
platform:
  idp, platform, plataforma, service, services, servicio, servicios, microservice, microservices, microservicio,
  microservicios, api, apis, backend, backends, app, apps, application, applications, aplicacion, aplicaciones,
  stack, container, containers, dockerize, dockerise, dockerizar, containerize, paved road, golden path, dev environment

# Every platform has these. Asking to go without one gets a warning.
features:
  monitoring, observability, metrics, dashboard, dashboards, alerts, alerting, slo, slos, prometheus, grafana,
  ci, cd, cicd, pipeline, pipelines, portal, cli, security, scanning, trivy, backstage, health checks, readme,
  monitorizacion, monitoreo, metricas, alertas, seguridad

# These stand for the catalog's resource of that role.
roles:
  database: database, databases, db, base de datos, bbdd
  cache: cache, caching

stateless: stateless, sin estado

# These name a technology only beside a word from `platform` or `leads`, another technology, or capitalised.
ambiguous:
  go, express, spring, gin, react, node, rust, ruby, java, flask, rails, angular, tornado, swarm, vault, helm,
  oracle, rabbit, lambda, celery, sentry, nomad, elixir, compose, argo, travis, cassandra, loki
leads: in, with, using, use, en, con, usando
idioms: go live, go with, to go, react quickly, react to, spring rolls, next spring

# A mention after one of these is denied, until its clause ends or a word from `affirm` comes.
deny:
  no, not, dont, doesnt, wont, never, without, neither, nor, except, instead of, rather than, anything but,
  used to, moving from, migrating from, switching from, moved from, migrated from, away from, moving off, leaving,
  dropped, dropping, drop, skip, avoid, sin, ni, nada de, menos, en vez de, en lugar de, antes, pasando de,
  migramos de, dejamos
affirm:
  just, only, but, now, with, so, prefer, we use, we need, we want, and use, cant live without, cannot live without,
  cant do without, dont forget, not without, not only, solo, pero, ahora, con, no puede faltar, no olvides
# A denial goes on past these and past commas only as a list: "without A, B or C".
joins: and, y
alternatives: or, nor, o, ni
# After `moving from` and the like, these start what is wanted.
towards: to, a
moves: moving from, migrating from, switching from, moved from, migrated from, moving off, pasando de, migramos de
# These deny the mention before them in the sentence.
deny_after:
  not needed, not required, isnt needed, is not an option, decided against, ruled out, is out, is gone, lo descartamos,
  no hace falta

# These never name a service, and are not reported as unread.
filler:
  a, an, the, and, or, of, for, on, at, by, as, from, it, its, is, are, be, am, was, were, has, have, do, does, can,
  could, would, should, will, i, id, im, me, my, we, our, us, you, your, they, their, them, that, this, these, those,
  there, theres, what, which, how, all, some, any, each, every, both, also, plus, too, please, pls, ok, hi, thanks,
  build, built, create, make, generate, give, set, setup, up, get, add, need, needs, want, wants, like, love, run,
  runs, running, uses, write, written, based, backed, keeps, stores, store, storage, data, deploy, deployed,
  deployment, internal, developer, developers, dev, development, local, locally, team, teams, new, simple, basic,
  complete, full, web, rest, http, json, called, named, one, single, other, another, same, share, shared, mostly,
  whole, main, existing, small, y, e, o, el, la, los, las, un, una, unos, de, del, al,
  para, por, que, se, su, sus, es, son, esta, nuestro, nuestra, nuestros, nuestras, quiero, queremos, necesito,
  necesitamos, tenemos, crea, crear, construye, interna, desarrollo, equipo, usa, usamos, llamado, llamada, llamados,
  datos, hola
# Of those, these can name one: "a data API".
nouns: data, store, storage, teams, developer, deployment, build, web, main, datos

numbers: {two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, dos: 2, tres: 3, cuatro: 4, cinco: 5}
