# The words that the reader knows beside the catalog's names. Accents and apostrophes are left out.
# Each list is a tag. A word that ends in * stands for any ending.

# ---- Whether a text asks for a platform

# Any one of these is enough.
strong:
  idp, developer platform, internal platform, dev platform, plataforma interna, plataforma de desarrollo, paved road,
  golden path, golden paths, dev environment, development environment, entorno de desarrollo, entorno local,
  local stack, microservice*, microservicio*, micro services, dockeri*, containeri*, conteneri*, contenedoriz*,
  scaffold*, devops, cicd, ci cd, monorepo
# These need a technology or a wish beside them.
platform:
  platform, plataforma, service, services, servicio, servicios, api, apis, backend, backends, back end, infra,
  infrastructure, infraestructura, deploy*, despleg*, desplieg*, pipeline, pipelines, ci, cluster, clusters, staging,
  containers, contenedores
# These show only that the text is about software.
software:
  app, apps, application, applications, aplicacion, aplicaciones, stack, project, projects, proyecto, proyectos,
  monolith, monolito, code, codebase, codigo, repo, repos, repositorio, repositorios, devs, developers, desarrolladores,
  framework, frameworks, server, servers, servidor, servidores, binary, binaries, binario, site, website, container,
  saas, local dev, setup, set up, shop, tooling
wishes:
  build, create, make, generate, give, set up, setup, add, adding, need, needs, want, wants, keep, keeping, use, uses,
  using, run, runs, running, id like, would like, include, put, bring, get, quiero, queremos, querria*, quisiera*,
  necesit*, nesesit*, crea, crear, creame, construye, construir, genera, generar, monta*, arma, armar, armame, haz,
  hazme, dame, anade, anadir, agrega*, usa, usan, usamos, usar, usando, pon, ponle, mete, meter, manten*, incluye,
  prepara*, configura*, gustaria
# These ask for something else, unless a word from `strong` is there too.
other_tasks:
  poem, poema, haiku, song about, cancion, joke, chiste, essay, ensayo, story about, cuento sobre, translate, traduc*,
  cover letter, my resume, a resume, curriculum, cv, homework, interview questions, salary, salario, sueldo, tutorial,
  learn, aprender, explain, explica*, summarize, summarise, resume este, history of, historia de, difference between,
  diferencia entre, diferencia hay, what is, whats the, what are, what does, que es un, que son, que significa,
  which is better, cual es, who is, who was, who invented, who created, quien, when was, why does, why is, por que,
  compare, compara, vs, versus, pros and cons, write a function, write a script, escribe una funcion, function that,
  funcion que, regex, sort a, reverse a, traceback, stack trace, exception, fix this, recommend a, recomienda*,
  how much, cuanto, pronounce, pronuncia*, tell me about, job ad, job posting, proofread, write an email,
  escribe un correo, write a query, sql query, una consulta, advert*, names for, nombres para, suggest a name,
  itinerary, itinerario
# These are of daily life, and count against a text that names nothing sure.
other_subjects:
  recipe, recipes, receta, recetas, weather, cocktail, coctel, tonic, coffee, cafe, island, isla, snake, serpiente, pet,
  mascota, vacation, holiday, vacaciones, train, tren, airport, aeropuerto, bus, station, estacion, interview,
  entrevista, course, curso, book, libro, movie, film, pelicula, serie, watch, birthday, cumpleanos, shoes, zapatos,
  restaurant, restaurante, flight, vuelo, bali, trip, viaje, kitten, cat, dog, gato, perro, wooden, wood, garden, shed, zapatillas, madera, oil rig

# ---- Technologies

# More spellings, which a spec does not take.
spellings:
  kubernetes: kube, kubectl, kustomize, minikube, k3d, microk8s, k8, rancher, autopilot, kubernetes engine, kuber
  cloud-run:
    google cloud run, cloud runs, gcp run, clod run, coud run, clould run, claud run, cloud rn, cloud rum, cluod run
  compose: compose file, dockercompose
  github-actions:
    github action, gh action, github workflows, github ci, actions, acciones de github, githubactions, git hub actions
  gitlab-ci: gitlab ci cd, gitlab pipelines, gitlabci, gitlab runners, gitlab ci.yml, git lab, git lab ci
  jenkins: jenkinsfile, jenkinsfiles
  python: phyton, piton, pyton, pyhon
  django: jango, django rest, wagtail
  flask: flsk, falsk, flaks
  node: ts, js, node js
  nestjs: nest, nest js
  nextjs: next, next js
  express: express js, expres, exress, epxress, exprss, experss, exrpess, expess, exprees
  java: jdk, maven
  helm: helm chart, helm charts
  go: go lang
  net-http: stdlib, standard library, std lib, libreria estandar, biblioteca estandar, servemux, http.servemux
  spring-boot:
    sprint boot, spring mvc, spring webflux, spring web, esprin boot, sprng boot, sping boot, spirng boot, srping boot,
    spring bot, sprin boot
  postgres:
    posgres, postgress, posgre, postgis, timescaledb, pgvector, alloydb, postgre sql, psycopg, psycopg2, asyncpg, pgx
  mysql: my sql, mysq, myslq, msql, mysl, pymysql, mysql2
  mongodb: mongo db, mongoose, atlas, pymongo
  redis: memorystore, reddis, rediss, redsi, reids, ioredis, jedis, bullmq
  rabbitmq: rabbit mq, amqp, rmq, pika, amqplib
  kafka: kafak, kakfa, kafca, kaffka, kafa, confluent, msk, kafkajs, sarama
# One word for several.
bundles:
  mern: [express, mongodb]
  mevn: [express, mongodb]
  mean stack: [express, mongodb]
  stack mean: [express, mongodb]
  pern: [express, postgres]
# A slip away from a technology, and not one.
no_slips:
  string, spring, sprint, expreso, expresa, expresar, impress, progress, redes, rabbi, angular, mongol, composer,
  compost
# Alone, these do not show that a text is about software.
homonyms:
  python, piton, java, flask, gin, ruby, rust, kafka, jenkins, oracle, cassandra, django, scala, elixir, mongo, docker,
  bun
# These name a technology only with a sign of it close by.
ambiguous:
  go, express, spring, react, node, next, nest, echo, chi, swift, compose, actions, atlas, rabbit, vault, helm, swarm,
  lambda, sentry, nomad, argo, travis, tornado, angular, rails, phoenix, fiber, ts, js, autopilot, rancher, confluent,
  ember, sinatra, pulsar, consul, spanner, snowflake, celery, bamboo, drone
# Of those, these need more of a sign than the rest.
very_common: next, actions, echo, swift, atlas, compose
libraries: stdlib, standard library, std lib, libreria estandar, biblioteca estandar
# Close to one of these, such a word means what it does in daily life.
everyday:
  coffee, cafe, beans, roast*, island, isla, indonesia, sumatra, bali, snake*, serpiente*, reptil*, ball, zoo, tonic*,
  distill*, destiler*, cocktail*, coctel*, ginebra, whisky, vodka, rum, ron, artesanal, bottle*, botella*, sell, sells,
  selling, vend*, import, imports, importamos, jewel*, joya*, gem, gems, iron, metal, corrosion, oxido, thermos, termo*,
  steel, novel*, novela*, author, escritor, guitar*, reinhardt, jazz, season, temporada, flowers, garden*, mattress*,
  water, bird*, birds, egg, eggs, courier, shipping, parcel*, delivery, train, trains, board game, tournament*, club,
  torneo*, players, lymph, festival, homepage, logo, mascot, park, vacuum, accessories
leads:
  in, with, using, use, uses, on, en, con, usando, usa, usan, usamos, sobre, write, is, are, es, son, all, todo, mostly,
  only, its
# Everyday phrases, in which no word is what it seems.
idioms:
  go live, go with, go ahead, go down, go up, go for, go through, go into, go to, go out, go back, go over, go off,
  go wrong, go on, go away, go from, go via, go straight, go fast, go faster, go all, go public, go home, go easy,
  go beyond, ready to go, good to go, way to go, on the go, one go, lets go, no go, let go, have a go, react quickly,
  react fast, react faster, react to, react when, can react, spring rolls, next spring, this spring, last spring,
  in the spring, by spring, until spring, before spring, spring sale, spring launch, spring release, spring cleaning,
  spring season, spring campaign, spring break, next week, next month, next quarter, next sprint, next step, next steps,
  next time, next release, next project, the next, our next, next to, express delivery, express deliveries,
  express shipping, express checkout, express courier, express lane, express parcel, envios express, envio express,
  entrega express, entregas express, mensajeria express, reparto express, american express, to express, single node,
  one node, per node, each node, every node, worker node, multi node, node pool, node pools, node cluster, un nodo,
  gin and tonic, gin tonic, gin distillery, gin brand, gin bar, craft gin, hip flask, rust belt, java coffee,
  monty python, rabbit hole, at the helm, guard rails, off the rails, nest egg, customer service, self service,
  room service, servicio al cliente, servicio de atencion, as a service, service level, service mesh, day job, good job,
  my job, the job, ci job, ci jobs, worker nodes, no idea, ni idea, no clue, dont know, do not know, not sure,
  no se como, no se si, no sabemos, no problem, no hay problema, no matter, not only, not just, no solo, why not,
  no rush, no more than, not optional, isnt optional, not negotiable, non negotiable, no es opcional, no es negociable,
  dont forget, do not forget, no olvides, no te olvides, no olvidar, no puede faltar, no pueden faltar, que no falte,
  sin falta, dont mind, no nos importa, sin duda, sin embargo, if not, whether or not, al menos, por lo menos,
  mas o menos, antes de, drop in, cant wait, no longer than, no one, used by, used for, used as, scales to zero,
  scale to zero, scaling to zero, zero downtime, escala a cero, would you mind, nos sobra, me sobra, de sobra,
  no objection, no objections, nothing against, no complaints, be done with it, done with it, no doubt, not to mention,
  no tengo nada contra, no wonder, zero budget
# As a name for the CI system these give way to any other, since they are also where code is kept.
hosts: github, gitlab, bitbucket
# Every platform has these. Asking to go without one gets a warning.
features:
  monitoring, observability, metrics, dashboard, dashboards, alerts, alerting, slo, slos, prometheus, grafana,
  alertmanager, ci, cd, cicd, ci cd, pipeline, pipelines, portal, cli, security, scanning, scans, trivy, backstage,
  health checks, readme, sbom, runbooks, logging, logs, monitorizacion, monitoreo, observabilidad, metricas, alertas,
  seguridad
# These stand for the catalog's usual resource of that role.
roles:
  database: database, databases, db, dbs, base de datos, bases de datos, bbdd, bd, relational database, sql database
  cache: cache, caching
  broker: message broker, message queue, broker, queue, queues, cola, colas, cola de mensajes
stateless: stateless, sin estado
own: its own, their own, su propia, su propio, sus propias, per service, por servicio

# ---- What is not wanted

# These deny the mentions after them or, with none there, the one before. Two in a row cancel out.
deny:
  no, not, dont, doesnt, didnt, wont, cant, cannot, isnt, arent, shouldnt, mustnt, never, without, w o, neither, nor,
  except, excluding, exclude, instead of, rather than, as opposed to, anything but, everything but, other than, nobody,
  none, zero, non, drop, dropped, dropping, skip, skipping, avoid, avoiding, remove, removing, removed, ditch*, forget,
  forget about, lose, kill, get rid of, getting rid of, got rid of, leave out, hate, hates, sick of, tired of,
  fed up with, done with, stop using, stopped using, retir*, decommission*, sunset*, phasing out, abandon*, leaving,
  away from, off of, moving off, moved off, move off, migrating off, migrated off, get off, getting off,
  decided against, ruled out, rule out, rejected, scrap, scrapped, scratch, ban, banned, gave up on, no longer, no more,
  used to, previously, formerly, originally, we were on, we were using, we had, sin, ni, nada de, nunca, jamas, tampoco,
  menos, excepto, salvo, en vez de, en lugar de, ya no, nadie, ningun, ninguna, cero, quita*, quito, elimin*, evit*,
  olvid*, descart*, odiamos, odio, hartos de, harto de, cansados de, dejamos, dejando, dejar, dejado, salir de,
  saliendo de, fuera, antes, usabamos, teniamos, estabamos en, adios, wouldnt, couldnt, havent, hasnt, wasnt, refuse*,
  vetoed, rechaz*, neither is, nor is, neither are, no hay, prescind*, minus, deja de, dejado de, dejar de, give up,
  renunci*, omit*, steer clear of, stay away from, keep away from, ahorrate, ahorra, outgrew, outgrown, dimos de baja,
  dar de baja, de baja, doubt, dudo, nix*, axe, axed, shelv*, pass on, allergic to, sacar, saca, sacamos, shut down,
  switched off, turned off, apagamos, hasta el, tirabamos, until recently, not a fan of, regret*, deprecat*, ignore,
  ignora, disable*, veto, sans, hold the, borra*, jubil*, weaned, is against, are against, exclusions, exclusiones,
  seria un error, would be a mistake, far from, not including, in place of, binned
# After these, a feature is something that they miss.
lacks: have no, has no, dont have, do not have, there is no, theres no, no tenemos, no tengo, no hay, no tiene
# These deny the mention before them.
verdicts:
  is out, are out, is gone, are gone, is history, is dead, overkill, too heavy, too complex, too complicated, too much,
  too expensive, unnecessary, off the table, out of scope, off limits, forbidden, deprecated, obsolete, is going away,
  going away, on its way out, on the way out, being replaced, been replaced, was replaced, no thanks, nope, nah, no way,
  hard pass, didnt work, did not work, a mistake, never again, sobra, sobran, demasiado, innecesario, prohibido,
  excesivo, ni hablar, ni de broma, ni loco, ni en pintura, no gracias, es historia, se va, lost, perdio,
  no longer exists, ya no existe, ya no esta, is not ours, belongs to, es de otro, never happened, fell through, false,
  is cut, are cut, was cut, got cut, out of date, outdated, stale, not for us, is a no, can wait, puede esperar, ya fue,
  desaparece, is on hold, fuera de alcance, queda fuera, quedan fuera, no aplica, waste of, pointless, not worth it,
  no vale la pena, no merece la pena, n a, over my dead body, didnt make the cut, the answer is no, no pinta nada, its gone, ya no lo usamos
# The same, at the end of a clause: not in "it has to go live".
last_words: has to go, must go, can go, needs to go, should go
# These deny the mentions of their clause.
later:
  later, later on, someday, some day, eventually, in the future, next year, down the road, down the line, phase two,
  phase 2, mas adelante, en el futuro, algun dia, el ano que viene, mas tarde, para despues, in a couple of years,
  in a year, years from now, one day, at some point, for the future, a futuro, dentro de unos
# These end a denial.
affirm:
  just, only, but, now, so, prefer, because, since, still, solo, solamente, pero, sino, ahora, porque, asi que,
  preferimos, si
# After a denial, these name the exception: "no database except MongoDB".
excepts: except, other than, salvo, excepto, menos
# After a denial these say it again. Any other denial undoes it.
agrees: ni, nada de, ningun, ninguna, nunca, tampoco, nor, neither
past:
  antes, previously, originally, formerly, used to, usabamos, teniamos, ya no, nadie, tampoco, hasta el, tirabamos,
  until recently
# These repeat an earlier denial, if there is one.
echoes: neither is, nor is, neither are, tampoco
# These deny the mention before them, unless it is denied already: "going without Redis is not an option".
impossible: not an option, isnt an option, out of the question, no es opcion, no es una opcion, unthinkable, impensable
# These denials are verbs, which may point back: "Redis, which we dropped last year".
verbs:
  dropped, ditch*, removed, retir*, decommission*, abandon*, rejected, scrapped, banned, ruled out, quita*, quito,
  elimin*, descart*, dejamos, hate, odiamos, refuse*, vetoed, rechaz*, teniamos, usabamos, kill, omit*, outgrew, nix*,
  axed, shelv*, leaving, forget, skip, drop, scrap, ignore, remove, avoid, sacamos, olvid*, shut down, regret*, jubil*,
  borra*, binned
relative: which, that, que, was, were, been, got, lo, la, fue, esta, is, are, queda, quedo
passive: needed, required, wanted, necessary, allowed, used, hace falta, necesario, necesaria
both: either, them, those, both, ninguno, ninguna, ambos, all, todos, todas
# With `out` after the mention, these deny it: "take Kafka out".
separable:
  take, took, taken, taking, leave, left, cut, rip, ripped, pull, pulled, keep, kept, throw, threw, phase, swap, leaving
# These take a denial back: "I hate Jenkins, but we are stuck with it".
reinstates:
  stuck with, put it back, bring it back, brought it back, want it back, add it, add it back, keep it, still do,
  still are, still use, and need it, but need it, but we need it, we do need it, but want it, and want it, it stays,
  has to stay, mandatory, mandated, compulsory, have to use it, no choice, obligatorio, obligan, se queda, seguimos,
  lo necesitamos, lo queremos, ponlo, anadelo, toca usarlo, sigue ahi, include it, include them, depend on it,
  depends on it, rely on it, lo vamos a querer, si lo, incluyelo, incluyelos, dejalo, leave it in, keep it in,
  we need it after all, after all, go ahead with it, put it in, agregalo, agregala, incluyela, ponla, that stays,
  imprescindible, essential
# After a denial, these extend it.
likewise: so is, so are, same for, same goes for, lo mismo con
contrast: but, pero
# A denial passes these on its way to a mention.
passes:
  need*, want*, requir*, use, used, uses, using, run, running, deploy*, going, planning, plan, touch*, manag*,
  maintain*, add, adding, include, includ*, put, bother*, deal*, interested, allowed, necessary, welcome, needed,
  really, even, ever, anymore, any more, longer, again, yet, at all, for now, this time, here, thanks, anything,
  kind of, more, please, be, being, have, having, live, do, work, go, like, give, set up, think, consider, necesit*,
  quer*, quier*, usa*, uso, utiliz*, hace falta, hacen falta, falta, vamos, va, van, meter, metas, pongas, poner,
  desplegar, nos, interesa, gusta, sirve, necesario, necesaria, nada, saber, por ahora, de momento, todavia, aun, mas,
  podemos, puedo, vivir, hay, appear*, anywhere, exist*, either, both, dream, dream of, hemos, ha, he, pensamos, see,
  hear, install*, ship*, bring, expect, absolutely, doing, happen*, getting, adopt*, introduc*, support*, provision*,
  tocar, montar, anadir, budget, appetite, place, room, plans, presupuesto, ourselves, off, generate, incluir, pasar, circumstances, go through, going through
prepositions: on, in, with, for, to, at, from, under, across, en, con, para, sobre, de, a, al, por
pronouns: it, that, them, those, lo, la, los, las, eso, esa, ese, either, ninguno, ninguna, ambos
joins: and, y, e, plus
alternatives: or, nor, o, ni, u
# A change from the mentions before a word of `towards` to one of the same sort after it.
moves:
  migr*, move, moves, moved, moving, switch*, rewrit*, rewrote, port, ported, porting, convert*, transition*, chang*,
  went, going, from, pasa*, paso, cambi*, reescri*, movi*, mover*, muda*, desde
# With no word of `towards`, these deny what follows them.
replaces: replac*, swap*, supersed*, sustitu*, reemplaz*, remplaz*
towards: to, with, for, in, into, onto, by, as, a, al, en, por, con, hacia
# Data goes from and to as well.
flows:
  read, reads, reading, write, writes, writing, copy, copies, copying, sync*, consum*, stream*, send*, load*, pull*,
  lee, leen, copia*, datos, data, events
origins: from, off, de, del, desde
favours: over, antes que, mejor que, frente a
# These give way to a later mention in the same place: a database to a database, a CI system to a CI system.
tentative:
  considered, considering, evaluated, looked at, thought about, was thinking, were thinking, suggested, proposed, tried,
  debated, at first, initially, started with, started on, started out, was, we were, they were, planteamos, pensamos en,
  pensabamos, valoramos, evaluamos, probamos, empezamos con, al principio, era, eran, estaba, between, entre, torn
# The same, where a word of `intends` comes between.
present:
  currently, today, right now, at the moment, actualmente, hoy, ahora mismo, old, legacy, antiguo, antigua, viejo, vieja
intends: but, want, wed like, would like, id like, new, target, pero, queremos, quiero, nuevo, nueva, moving, switching
# A second thought: the mention beside one of these takes the place of the last of its sort.
corrects:
  actually, wait, scratch that, strike that, make that, make it, on second thought, on second thoughts, i mean, i meant,
  sorry, correction, oops, changed my mind, never mind, nevermind, or rather, mejor, mejor dicho, perdon, digo, espera,
  quise decir, pensandolo bien, pensandolo mejor, corrijo, en realidad, al final
instead: instead, en su lugar
former: the former, the first one, the first, el primero, la primera
latter: the latter, the second one, the second, el segundo, la segunda, el ultimo
also: also, too, as well, add, both, another, tambien, ademas, anade, agrega, otro, otra

# ---- Services

nouns_of:
  web: api, service, microservice, micro service, app, application, server, servicio, microservicio, aplicacion, micro
  worker:
    worker, consumer, consumidor, background worker, queue worker, daemon, demonio, headless process,
    background process, proceso en segundo plano, listener, queue processor, queue consumer, wroker, woker, worekr
  job:
    job, cron, cronjob, cron job, batch job, scheduled job, scheduled task, tarea programada, trabajo programado,
    proceso batch, batch, cron task, lote
# These are a service's name as well.
parts: frontend, front end, front, backend, back end, back, gateway, api gateway, bff, ui, storefront, admin
plurals:
  apis, services, microservices, micro services, apps, applications, backends, workers, consumers, jobs, cron jobs,
  cronjobs, servicios, microservicios, aplicaciones, micros
called:
  called, named, call it, name it, llamado, llamada, llamados, llamadas, se llama, se llaman, de nombre, known as,
  goes by, go by the name, we call, que llamamos
labels: name, nombre
articles: a, an, the, our, my, one, another, un, una, uno, el, la, los, las, nuestro, nuestra, mi, otro, otra
links:
  in, is, are, uses, using, runs on, running, written in, built with, built on, built in, on, with, en, con, es, usa,
  va en, esta en, hecho en, hecha en, escrito en, escrita en, corre en, which is, that is, que es, it is,
  esta desarrollado en, desarrollado en, developed in, esta hecho en, esta hecha en, esta escrito en
of: de, del
for: for, para
calls: calls, calling, talks to, depends on, llama a, llama al, habla con, depende de
numbers: {two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, dos: 2, tres: 3, cuatro: 4, cinco: 5, seis: 6}
# Before a time, these make a service a job: "it runs every night".
fires:
  runs, fires, triggered, should run, to run, that run, corre, corra, ejecuta, ejecute, lanza, dispar*, runs on,
  arranque, arranca, se lanza, wakes, wakes up, kicks off, ejecutar, schedule
programs:
  script, process, program, task, import, export, report, proceso, programa, tarea, informe, scheduled, workload,
  periodic, volcado, programado, programada
# With one of these, a later datastore, target or CI system is the one that counts.
now: now, nowadays, these days, for years, ahora, hoy, hoy en dia
periods:
  minute*, hour*, night*, day, days, morning*, evening*, week*, month*, quarter, monday, tuesday, wednesday, thursday,
  friday, saturday, sunday, ten, five, few, minuto*, hora*, noche*, dia, dias, manana*, madrugada*, semana*, mes, lunes,
  viernes, domingo, cinco, diez, quince, weekday*
times:
  every, each, cada, schedule, once a, todos los, todas las, at midnight, on a schedule, first of each, scheduled,
  programado, programada, cada madrugada, twice a, a fin de mes, periodic, periodically, periodicamente
schedules:
  "0 * * * *": hourly, every hour, each hour, cada hora
  "0 3 * * *":
    nightly, daily, every night, each night, every day, each day, once a day, cada noche, cada dia, nocturno, nocturna,
    diario, diaria
  "0 3 * * 0": weekly, every week, once a week, cada semana, semanal
  "0 3 1 * *": monthly, every month, once a month, cada mes, mensual

# ---- Where it is deployed, and how carefully

environments:
  dev: dev, development, desarrollo
  qa: qa, uat
  staging: staging, stage, preprod, preproduccion, pre production
  production: production, prod, produccion
approval: approval, approvals, approve, approved, sign off, signoff, manual gate, aprobacion, aprobar, visto bueno
regulated: pci, pci dss, hipaa, soc 2, soc2, iso 27001, fedramp, strict security, seguridad estricta
public: public, publicly, internet facing, public facing, customer facing, publico, publica

# ---- The rest

english: the, and, with, we, our, is, for, to, of, it, in, on, need, want
spanish: el, la, los, las, un, una, y, con, en, de, que, para, por, del, es
# These never name a service, and are not reported as unread.
filler:
  of, at, as, its, am, has, does, can, could, would, should, must, will, i, id, im, ive, me, we, weve, were, well, us,
  you, your, they, their, this, these, there, theres, what, which, how, when, where, then, than, if, some, any, each,
  every, everything, rest, pls, ok, okay, hi, hello, hey, yes, built, set, up, love, written, based, backed, keeps,
  stores, store, storage, data, internal, developer, local, locally, team, teams, company, new, simple, basic, complete,
  full, web, http, json, single, other, others, same, share, shared, whole, main, existing, small, tiny, little, big,
  large, plain, pure, modern, standard, typical, classic, proper, first, second, third, few, several, many, most,
  couple, bunch, handful, separate, private, core, restful, async, background, scheduled, minimal, lightweight,
  language, languages, runtime, runtimes, lang, tech, hosting, host, hosted, target, cloud, laptop, laptops, behind,
  via, through, about, out, lives, live, latest, mainly, version, production ready, que, se, su, sus, esta, estan,
  nuestros, nuestras, mis, tenemos, tengo, somos, interna, interno, equipo, equipos, datos, hola, gracias, favor, porfa,
  unos, unas, resto, todos, todas, cada, como, lenguaje, pequeno, pequena, sencillo, sencilla, hecho, hecha, escrito,
  escrita, varios, varias, principal, empresa, nube
# Of those, these can name one: "a data API".
nouns: data, store, storage, teams, developer, datos, core, web, shop
