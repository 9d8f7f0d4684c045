# The words that the reader knows beside the catalog's names. Accents and apostrophes are left out.
# Each list is a tag. A word that ends in * stands for any ending.

# ---- Whether a text asks for a platform

# Any one of these is enough.
strong:
  idp, developer platform, internal platform, dev platform, plataforma interna, plataforma de desarrollo, paved road,
  golden path, golden paths, dev environment, development environment, entorno de desarrollo, entorno local,
  local stack, microservice*, microservicio*, micro services, dockeri*, containeri*, conteneri*, contenedoriz*,
  scaffold*, devops, cicd, ci cd, monorepo, portal de desarrolladores, developer portal, portal para desarrolladores,
  platform engineering, service template, service templates, plataforma para desarrolladores, service catalog,
  service catalogue, catalogo de servicios, microserbicio*
# These need a technology or a word of `wants` beside them.
platform:
  platform, plataforma, service, services, servicio, servicios, api, apis, backend, backends, back end, infra,
  infrastructure, infraestructura, deploy*, despleg*, desplieg*, pipeline, pipelines, ci, cluster, clusters, staging,
  containers, contenedores
# These show only that the text is about software.
software:
  app, apps, application, applications, aplicacion, aplicaciones, stack, project, projects, proyecto, proyectos,
  monolith, monolito, code, codebase, codigo, repo, repos, repositorio, repositorios, devs, developers, desarrolladores,
  framework, frameworks, server, servers, servidor, servidores, binary, binaries, binario, site, website, container,
  saas, local dev, setup, set up, shop, tooling, script, scripts, bot, etl
wants:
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
  funcion que, regex, sort a, reverse a, traceback, stack trace, exception, recommend a, recomienda*, how much, cuanto,
  pronounce, pronuncia*, tell me about, job ad, job posting, proofread, write an email, escribe un correo,
  write a query, sql query, una consulta, advert*, names for, nombres para, suggest a name, itinerary, itinerario,
  fix this error, fix this code, fix this bug, puedo ver, can i watch, should i buy, stock price, how old, how tall,
  how long does, where can i buy, donde comprar, what does it mean, meaning of, significado, lyrics, letra de, rhyme,
  limerick, slogan, eslogan, tweet, linkedin post, blog post, quiz, exam, examen, certification, certificacion,
  how many, cuantos, cuantas, binary tree, algorithm, algoritmo, better than, faster than, es mejor, how do i install,
  como instalo, como se instala, how do you say, como se dice, convert this, refactor this, debug, review this,
  review my, mas rapido, cancel my, cancelar mi, unsubscribe, refund, reembolso, draft an email, draft a, redacta
# These are everyday subjects, and count against a text that names no technology for certain.
other_subjects:
  recipe, recipes, receta, recetas, weather, cocktail, coctel, tonic, coffee, cafe, island, isla, snake, serpiente, pet,
  mascota, vacation, holiday, vacaciones, train, tren, airport, aeropuerto, bus, station, estacion, interview,
  entrevista, course, curso, book, libro, movie, film, pelicula, serie, watch, birthday, cumpleanos, shoes, zapatos,
  restaurant, restaurante, flight, vuelo, bali, trip, viaje, kitten, cat, dog, gato, perro, wooden, wood, garden, shed,
  zapatillas, madera, oil rig, plumber, fontanero, plomero, sink, cleaning, limpieza, catering, taxi, wedding, boda,
  dinner, cena, lunch, pizza, doctor, medico, dentist, homework, gym, netflix, music, musica, meeting, reunion,
  elevadora, petrolera, giratoria, andamio, troops

# ---- Technologies

# These are extra spellings, which a spec does not accept.
spellings:
  kubernetes: kube, kubectl, kustomize, minikube, k3d, microk8s, k8, rancher, autopilot, kubernetes engine, kuber
  cloud-run:
    google cloud run, cloud runs, gcp run, clod run, coud run, clould run, claud run, cloud rn, cloud rum, cluod run,
    googles serverless containers, serverless containers
  compose: compose file, dockercompose
  github-actions:
    github action, gh action, github workflows, github ci, actions, acciones de github, githubactions, git hub actions
  gitlab-ci: gitlab ci cd, gitlab pipelines, gitlabci, gitlab runners, gitlab ci.yml, git lab, git lab ci
  jenkins: jenkinsfile, jenkinsfiles, yenkins
  python:
    phyton, piton, pyton, pyhon, requirements.txt, pyproject.toml, pytest, gunicorn, uvicorn, sqlalchemy, pydantic,
    alembic, phython, pyhton, paiton, paithon
  django: jango, django rest, wagtail, manage.py, yango, dyango
  flask: flsk
  node: ts, js, node js, package.json, npm, pnpm, typeorm, sequelize, nodjs, nodo js, prisma, socket.io, nodemon
  nestjs: nest, nest js
  nextjs: next, next js, next build, next dev, next start
  express: express js, expres, exress, epxress, exprss, experss, exrpess, expess, exprees
  java: jdk, maven, pom.xml, tomcat, hibernate, jpa, jakarta ee, jaba, yava
  dotnet: ocelot, yarp, signalr, masstransit, nuget, asp.net core, net core, ef core, efcore, entity framework, aspnet, blazor, appsettings.json
  angular: ng serve
  svelte: svelte kit, sapper
  ruby: bundle exec
  react: react js
  vue: vue js
  helm: helm chart, helm charts
  go: go lang, go.mod, goroutines, gorm
  net-http:
    stdlib, standard library, std lib, libreria estandar, biblioteca estandar, servemux, http.servemux,
    built in http server, net http
  spring-boot:
    sprint boot, spring mvc, spring webflux, spring web, esprin boot, sprng boot, sping boot, spirng boot, srping boot,
    spring bot, jhipster, spring cloud, spring security, spring batch, zuul, sprin boot, sprign boot, sprnig boot, spring bott, spring boo, spirngboot, sprig boot, spring boto,
    espring boot, espring, springg boot, sprin but, esprin
  postgres:
    postgres sql, posgres, postgress, posgre, postgis, timescaledb, pgvector, alloydb, postgre sql, psycopg, psycopg2, asyncpg, pgx
  mysql: my sql, mysq, msql, mysl, pymysql, mysql2
  mongodb: mongo atlas, mongodb atlas, mongo db, mongoose, atlas, pymongo
  redis: redisdb, memorystore, elasticache, upstash, ioredis, jedis, bullmq, rdis, redys
  rabbitmq: rabbit mq, amqp, rmq, pika, amqplib, rabit mq, rabit, rabitmq
  kafka: kafca, kafa, confluent, msk, kafkajs, sarama, cafka, cafca
  bucket: buckets, s3 bucket, s3 buckets, google cloud storage, almacenamiento de objetos
  smtp: mail server, email server, sendgrid, mailgun, ses, amazon ses, aws ses, nodemailer, servidor de correo
  vite: spa, single page app, single page application, create react app

# The starter on the right is written with the library on the left, and runs in a browser alone.
starters_with: {react: vite}
# These stand for a type of resource, but ask for more than the plain one that is built.
hosted:
  aurora: Amazon Aurora
  alloydb: AlloyDB
  atlas: MongoDB Atlas
  confluent: Confluent
  msk: Amazon MSK
  upstash: Upstash
extensions: {postgis: PostGIS, timescaledb: TimescaleDB, pgvector: pgvector}
# In small letters, these name a technology only beside another.
acronyms: spa, ses
# These also name a way to use another broker or cache: "Redis for pub/sub".
patterns: pubsub, pub sub
# Each of these names several technologies.
bundles:
  mern: [react, express, mongodb]
  mevn: [express, mongodb]
  mean stack: [express, mongodb]
  mean app: [express, mongodb]
  stack mean: [express, mongodb]
  pern: [react, express, postgres]
# These are one typo away from a technology, but are real words.
not_typos:
  string, spring, sprint, expreso, expresa, expresar, impress, progress, redes, rabbi, angular, mongol, composer,
  compost, nodes, nodos, rides, dries, sired, mango, flash, flack, flank
# Alone, these do not show that a text is about software.
homonyms:
  python, piton, java, flask, gin, ruby, rust, kafka, jenkins, oracle, cassandra, django, scala, elixir, mongo, docker,
  bun
# These name a technology only with a sign of it close by.
ambiguous:
  go, express, spring, react, node, next, nest, echo, chi, swift, compose, actions, atlas, rabbit, vault, helm, swarm,
  lambda, sentry, nomad, argo, travis, tornado, angular, rails, phoenix, fiber, ts, js, autopilot, rancher, confluent,
  ember, sinatra, pulsar, consul, spanner, snowflake, celery, bamboo, drone, render, railway, concourse, woodpecker,
  groovy, delphi, pinecone, lua, sns, spinnaker
# Of those, these need more of a sign than the rest.
very_common: next, actions, echo, swift, atlas, compose, render, railway
libraries: stdlib, standard library, std lib, libreria estandar, biblioteca estandar
# Close to one of these, the technology of that name has its everyday meaning.
everyday:
  any:
    brand, marca, codename, code name, surname, apellido, nickname, apodo, logo, mascot, homepage, festival, club,
    street, calle, avenue, avenida
  goods: sell, sells, selling, vend*, import, imports, importamos, accessories
  java: coffee, cafe, beans, roast*, tuest*, island, isla, indonesia, sumatra, bali, espresso, barista*
  python: snake*, serpiente*, reptil*, ball, zoo, terrari*, boa, monty
  gin: tonic*, distill*, destiler*, cocktail*, coctel*, ginebra, whisky, vodka, rum, ron, artesanal, bottle*, botella*, bar, drinks, bebidas, licor*, liquor*, rummy, cotton, botanic*
  flask: thermos, termo*, steel, petri, beaker*, matraz, glassware, bottle*, vacuum, tea, coffee, whisky, hip, insulated, erlenmeyer
  ruby: jewel*, joya*, joyer*, gemstone*, sapphire*, emerald*, diamond*, ring, rings, she, her, ella
  rust: iron, metal, corrosion, oxido, steel, paint, pintura, coating*, bike*, cars, remover, fungus, wheat, crops, game
  kafka: novel*, author, escritor, franz, metamorphosis, metamorfosis, literat*, praga, prague, bookshop, libreria
  django: guitar*, reinhardt, jazz, tarantino, unchained, gypsy
  jenkins: butler, sons, he, she, his, her
  cassandra: she, her, ella, myth*, troy
  oracle: delphi, tarot, cards
  spring-boot: season, temporada, flowers, garden*, mattress*, water, resortes, muelles, primavera, summer, winter, autumn, verano, semester, collection
  nestjs: bird*, egg, eggs, nido*, thermostat*
  rabbitmq: pets, farm, granja, conejo*, hutch*, breed*, vet, vets
  express: courier, shipping, parcel*, delivery, train, trains, bus, buses, laundry, lavanderia, paqueteria, mensajeria
  rails: train, trains, railway, tracks, curtain*
  go: board game, tournament*, torneo*, players, chess, pokemon, kart*
  node: lymph, sensor*, mesh, graph
  phoenix: arizona, office, offices, project, proyecto
  swift: bank*, banc*, transfer*, iban, sepa, taylor
# After one of these, it is somebody's name.
titles: mr, mrs, ms, dr, sr, sra, colleague, boss, manager, friend, cofounder, companera, companero, jefe, jefa, soy
leads:
  in, with, using, use, uses, on, en, con, usando, usa, usan, usamos, sobre, write, is, are, es, son, all, todo, mostly,
  only, its, apache, hashicorp, amazon, google, microsoft
# These are everyday phrases, in which no word names a technology.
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
  no objection, no objections, nothing against, no complaints, be done with it, no doubt, not to mention,
  no tengo nada contra, no wonder, zero budget, going forward, moving forward, casi me olvido, me olvidaba,
  se me olvidaba, se me olvido, me olvide, before i forget, antes de que, no less, nothing fancy, not much, no big deal,
  no pasa nada, no worries, no preference, dont care, no tengo preferencia, not least, never fails, no questions asked,
  no se toca, no se discute, not a problem, no es problema, no kidding, not bad, no esta mal, wouldnt mind,
  wouldnt hurt, cant hurt, no vendria mal, no estaria mal, no estaria de mas, cant go wrong, no regrets, no brainer,
  not up for debate, not up for discussion, scheduled by, tampoco sin, ni sin, or without, nor without, with or without,
  not to say, no se que, no se cual, no se bien, no se nada, no se mucho, not against, arent against, isnt against,
  mas que nada, mas que suficiente, les olvido, se olvido, lo que falte, dejar andando, dejar listo, dejar lista,
  dejar funcionando, dejar montado, dejar montada, dejar corriendo, dejar preparado, dejar armado, dejar todo,
  dejarlo todo, sacar adelante, sacar a produccion, drop me, killer app, no frills, no nonsense, drop it in, no fuss,
  sin complicaciones, sin mas, sin problema, sin problemas, job board, job boards, job portal, jobs portal, jobs board,
  job search, job site, job listings, job offers, job postings, job seekers, job applications, job fair, your job,
  our job, whose job, new job, a great job, do the job, does the job, to consumers, for consumers, end consumers,
  social workers, field workers, factory workers, gig workers, care workers, farm workers, health workers,
  seasonal workers, shift workers, remote workers, warehouse workers, co workers, service worker, consumer app,
  consumer goods, consumer facing, consumer electronics, consumer credit, consumer brand, consumer lending, batch of,
  small batch, al consumidor, set go, here we go, there you go, touch and go, pay as you go, se va a, nothing except,
  nothing but, nada mas que, nada salvo, nada excepto, we schedule, my name is, mi nombre es, team name is,
  company name is, gig worker, kafka esque, go boards, go board, go club, go players, are losing, keep losing,
  api routes, api route, api key, api keys, api calls, api call, background jobs, background job, job queue, job queues,
  app router, service discovery, service account, in front, up front, load balancer, client side, cloud service,
  app server, app servers, application server, application servers, front door, front of, service oriented, service name, the front page,
  were losing, is losing, keeps losing, bucket list, token bucket, leaky bucket, histogram buckets
# As a name for the CI system these lose to any other, since they are also where code is kept.
hosts: github, gitlab, bitbucket
# Every platform has these. Asking to go without one gets a warning.
features:
  monitoring, observability, metrics, dashboard, dashboards, alerts, alerting, slo, slos, prometheus, grafana,
  alertmanager, ci, cd, cicd, ci cd, pipeline, pipelines, portal, cli, security, scanning, scans, trivy, backstage,
  health checks, readme, sbom, runbooks, logging, logs, monitorizacion, monitoreo, observabilidad, metricas, alertas,
  seguridad
# These stand for the catalog's usual resource of that role.
roles:
  database:
    rds, cloud sql, cloudsql, aurora, database, databases, db, dbs, base de datos, bases de datos, bbdd, bd, relational database, sql database, datastore,
    datastores, data store, persistence, persistencia
  cache: cache, caching
  storage: file storage, file uploads, almacenamiento de archivos
  mail:
    email notification, email notifications, confirmation email, correos electronicos, sends email, sends emails, sends mail, send email, send emails, send mail, sending email, sending emails,
    outgoing email, outgoing mail, transactional email, transactional emails, envia correos, enviar correos,
    envio de correos
  broker: task queue, message broker, message queue, broker, queue, queues, cola, colas, cola de mensajes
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
  ignora, disable*, veto, sans, hold the, borra*, jubil*, is against, are against, exclusions, exclusiones,
  seria un error, would be a mistake, far from, not including, in place of, binned, need no, want no, unable,
  no podemos, no puede, no pueden, no puedo, unlike, a diferencia de, non goals, non goal, wont do, unwanted, discard*,
  excluded, prohib*, forbid*, eliminat*, delete, dumped, dumping, spare me, spare us, leave off, do away with,
  did away with, walked away from, burned by, burnt by, scared of, afraid of, terrified of, dislike*, detest*, loathe*,
  despise*, cant stand, aborre*, huimos de, huir de, huyendo de, nos libramos de, librarnos de, deshacernos de,
  deshicimos de, deshaciendonos de, pasamos de largo, cansado de, hartas de, harta de, too small for, too early for,
  demasiado pronto para, demasiado pequenos para, stopped, gave up, giving up, killing, phased out, phase out,
  ripped out, ripping out, rip out, took out, take out, taking out, cut out, left out, leaving out, threw out,
  threw away, tear out, tore out, turn off, turning off, shutting down, shut off, apagar, apagando, desmantel*,
  migrated away from, said no to, say no to, lejos de, libre de, free of, sin necesidad de, en sustitucion de, solia*,
  corriamos, veniamos de, venimos de, coming from, came from, impossible to, losing, perder, opposed to, object to,
  que falte, que falten, faltar, nos oponemos a, missing out on, cancelled, canceled, cancelamos, imposible, impossible,
  mas que, otra cosa que, hold off on, hold off, holding off on, goodbye, farewell, not big enough for, not ready for,
  where youd normally, decided not, estamos en contra de, estoy en contra de, takes over from, took over from, did not,
  rid of, we left, everything bar, anything bar, all but, barring, strike, tacha*, ahorranos, ahorrame, olvidate de,
  lay off, keep me away from, keep us away from, save us from, fleeing, wean*, excluir, excluye, excluyendo, excluido,
  excluida, excluidos, excluimos, excludes, last thing we need, last thing we want, last thing i need,
  last thing i want, lo ultimo que, out with, allergic, alergia, alergicos a, isnt true that, not true that,
  no es cierto que, no es verdad que, would be a mistake to, disgusta, molesta, coming off, come off, came off,
  isnt a single, not a single
# After these, a feature is something that they miss.
lacks: there are no, have no, has no, dont have, do not have, there is no, theres no, no tenemos, no tengo, no hay, no tiene
# These deny the mention before them.
verdicts:
  is out, are out, is history, is dead, overkill, too heavy, too complex, too complicated, too much, too expensive,
  unnecessary, out of scope, off limits, forbidden, deprecated, obsolete, is going away, going away, on its way out,
  on the way out, being replaced, been replaced, was replaced, no thanks, nope, nah, no way, hard pass, didnt work,
  did not work, never again, sobra, sobran, demasiado, innecesario, prohibido, excesivo, ni hablar, ni de broma,
  ni loco, ni en pintura, no gracias, es historia, se va, lost, perdio, no longer exists, ya no existe, ya no esta,
  is not ours, belongs to, es de otro, never happened, fell through, false, is cut, are cut, was cut, got cut,
  out of date, outdated, stale, not for us, is a no, can wait, puede esperar, ya fue, desaparece, is on hold,
  fuera de alcance, queda fuera, quedan fuera, no aplica, waste of, pointless, not worth it, no vale la pena,
  no merece la pena, n a, over my dead body, didnt make the cut, the answer is no, no pinta nada, ya no lo usamos,
  silly, absurd, ridiculous, excessive, over the top, overengineering, over engineering, too big, too costly,
  too pricey, too slow, too hard, too risky, wrong choice, wrong fit, bad fit, poor fit, a waste, dead weight, dead end,
  superfluous, unneeded, useless, irrelevant, thrown away, thrown out, threw it away, threw it out, in the bin,
  was a typo, was wrong, are history, are dead, end of life, being phased out, got replaced, is off, stays out,
  stay out, can stay home, goes away, has been cut, on ice, parked, postponed, deferred, on hold, dream on, no chance,
  thanks but no thanks, sobraria, absurdo, ridiculo, exagerado, una exageracion, matar moscas, queda grande,
  viene grande, muy caro, muy pesado, muy complejo, innecesaria, innecesarios, obsoleto, obsoleta, se fue, se van,
  se acabo, se cae, se cayo, murio, a la basura, ni de cona, ni en pedo, aparcado, pospuesto, queda afuera,
  good riddance, fue un desastre, fue una pesadilla, was a nightmare, was a disaster, would be a nightmare, was killed,
  got killed, was deleted, been deleted, no va mas, no more of that, is a distraction, a distraction, a luxury, un lujo,
  premature, prematuro, yagni, lost out, got the axe, got the boot, bit the dust, behind us, a thing of the past,
  in the past, cosa del pasado, quedo atras, paso a mejor vida, is gone, are gone, was gone, long gone, its gone,
  isnt approved, not approved, no esta aprobado, all out, slow us down, more than we need, scares us, scares me,
  terrifies, nos da miedo, me da miedo, not our concern, not ours, not our problem, no es nuestro, no es cosa nuestra,
  pulled it, cut it, yanked it, tore it out, got dropped, more trouble than, beyond us, over our heads,
  out of our league, out of reach, out of budget, nos supera, hard no, big no, firm no, un no rotundo, until last,
  hasta hace, can stay out, opted out, pulled out, backed out, didnt survive, se bajo, se bajaron, no sobrevivio,
  nothing but trouble, hard sell, queda enorme, queda gigante, thats wrong, that is wrong, is wrong, es mentira,
  esta desactualizado, gave way, gives way, dio paso, da paso, is sunset, being sunset, is toast, is finished,
  is no more, had its day, has left, more hassle, too fiddly, too scary, too steep, too immature, nos trajo problemas,
  un dolor de cabeza, let us down, failed us, burned us, bit us, nos fallo, ni me hables, ni me hablen, ni mencionarlo,
  ni verlo, ni de lejos, ni de chiste, far away, bien lejos, a million miles
# These do so only at the end of a clause: not in "it has to go live".
last_words:
  has to go, must go, can go, needs to go, should go, sale, salen, is over, are over, goes, gone, para nada, redundant,
  unused
# Before a word of `later`, these make it a reply: "Kafka? Maybe later".
maybe: maybe, perhaps, possibly, quiza, quizas, tal vez, igual, a lo mejor
# These deny the mentions of their clause.
later:
  later, later on, someday, some day, eventually, in the future, next year, down the road, down the line, phase two,
  phase 2, mas adelante, en el futuro, algun dia, el ano que viene, mas tarde, para despues, in a couple of years,
  in a year, years from now, one day, at some point, for the future, a futuro, dentro de unos, fase 2, fase dos,
  segunda fase, second phase, in future, el proximo ano, el ano proximo, some other time, another day, otro dia,
  on the roadmap, last job, previous job, old job, previous company, last company, previous employer, anterior empresa,
  empresa anterior, trabajo anterior, anterior trabajo, otro momento, otra ocasion, next phase, siguiente fase,
  when we grow, cuando crezcamos, if we grow, si crecemos, last role, previous role, old company, friend of mine,
  a friend uses, un amigo usa, work at, worked at
# These end a denial.
affirm:
  just, only, but, now, so, prefer, because, since, still, solo, solamente, pero, sino, ahora, porque, asi que,
  preferimos, si, in favor of, in favour of, a favor de, though, although, aunque, whereas, while, mientras, ya que,
  pues
# These kinds of denial have rules of their own.
without: without, sin, w o
unable:
  cant, cannot, couldnt, wont, imposible, no podemos, no puede, no pueden, no puedo, unable, impossible to, impossible
nobody: none, nobody, nothing, ninguno, ninguna, nadie, no hay, isnt a single, not a single
copulas: isnt, arent, wasnt, has no
determiners: no, zero
# After a denial, these name the exception: "no database except MongoDB".
excepts: except, other than, salvo, excepto, menos, apart from, aside from, besides, aparte de, mas que, otra cosa que
# After a denial these say it again. Any other denial undoes it.
agrees: ni, nada de, ningun, ninguna, nunca, tampoco, nor, neither, need no, want no, nadie
past:
  antes, previously, originally, formerly, used to, usabamos, teniamos, ya no, nadie, tampoco, hasta el, tirabamos,
  until recently
# These repeat an earlier denial, if there is one.
echoes: neither is, nor is, neither are, tampoco
# These deny the mention before them, unless it is denied already: "going without Redis is not an option".
impossible:
  not an option, isnt an option, out of the question, no es opcion, no es una opcion, unthinkable, impensable,
  would be a mistake, seria un error, was a mistake, a mistake, fue un error, es un error, bad idea, mala idea,
  unacceptable, inaceptable, a non starter, non starter, off the table, broke everything, would break, would hurt,
  is impossible, es imposible, no es viable, not possible, isnt possible, not viable, inviable, not acceptable,
  isnt acceptable, seria una locura, would be madness, would be crazy
# These denials are verbs, which may point back: "Redis, which we dropped last year".
verbs:
  dropped, ditch*, removed, retir*, decommission*, abandon*, rejected, scrapped, banned, ruled out, quita*, quito,
  elimin*, descart*, dejamos, hate, odiamos, refuse*, vetoed, rechaz*, teniamos, usabamos, kill, omit*, outgrew, nix*,
  axed, shelv*, leaving, forget, skip, drop, scrap, ignore, remove, avoid, sacamos, olvid*, shut down, regret*, jubil*,
  borra*, binned, discard*, dumped, killing, excluded, prohib*, forbid*, apagamos, apagar, desmantel*, phased out,
  ripped out, took out, left out, turned off, switched off, sacar, saca, dislike*, detest*, evit*, dropping, removing,
  skipping, avoiding, cancelled, canceled, cancelamos, pulled it, decided not, didnt, did not, rid of, we left,
  done with, strike, tacha*, get rid of, getting rid of, got rid of, gave up on, phasing out, sick of, tired of,
  fed up with, dejando, dejar, excluido, excluida, excluimos
relative: which, that, que, was, were, been, got, lo, la, fue, esta, is, are, queda, quedo
passive: needed, required, wanted, necessary, allowed, used, hace falta, necesario, necesaria
both:
  either, them, those, both, ninguno, ninguna, ambos, all, todos, todas, all out, tanto, neither, everything else,
  lo demas
# These deny only until a "but": "I hate Jenkins, but the client insists".
feelings:
  hate, hates, odio, odiamos, dislike*, detest*, loathe*, despise*, cant stand, sick of, tired of, fed up with,
  not a fan of, scared of, afraid of, like, love, gusta, encanta, keen, experience, expertise, experiencia, know,
  sabemos, conocemos, hartos de, harto de, never, nunca, understand, entiendo
# With `out` after the mention, these deny it: "take Kafka out".
separable:
  take, took, taken, taking, leave, left, cut, rip, ripped, pull, pulled, keep, kept, throw, threw, phase, swap,
  leaving, got, get, keeping, cutting, strip, stripped, kick, kicked, toss, tossed, rule, ruled, cross, crossed, count,
  turn, turned, switch, switched, shut
# These take a denial back: "I hate Jenkins, but we are stuck with it".
reinstates:
  stuck with, put it back, bring it back, brought it back, want it back, add it, add it back, keep it, still do,
  still are, still use, and need it, but need it, but we need it, we do need it, but want it, and want it, it stays,
  has to stay, mandatory, mandated, compulsory, have to use it, no choice, obligatorio, obligan, se queda, seguimos,
  lo necesitamos, lo queremos, ponlo, anadelo, toca usarlo, sigue ahi, include it, include them, depend on it,
  depends on it, rely on it, lo vamos a querer, si lo, incluyelo, incluyelos, leave it in, keep it in,
  we need it after all, after all, go ahead with it, put it in, agregalo, agregala, incluyela, ponla, that stays,
  imprescindible, essential, isnt going anywhere, not going anywhere, arent going anywhere, here to stay, is a must,
  cant be changed, cannot be changed, no se puede cambiar, is back, back in, vuelve, indispensable, we do want it,
  have to keep it, hay que mantenerlo, lo mantenemos, sumalo, metelo, lo que queremos, el que queremos, the one we want,
  what we want, id like it, we want it, i want it, we need it, lo quiero, lo necesito, es lo que hay, no queda otra,
  exactly what, what im asking, what were asking, justo lo que, its back, its staying, is staying, dejalo puesto,
  dejalo como esta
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
  tocar, montar, anadir, budget, appetite, place, room, plans, presupuesto, ourselves, off, generate, incluir, pasar,
  circumstances, go through, going through, reason, interest, point, desire, intention, case, money, experience,
  expertise, patience, energy, capacity, people, skills, sign, trace, mention, talk, suggest*, offer*, sell, sneak,
  throw, try, force, push, spin up, stand up, operat*, afford, justify, fan, fans, keen, ready, sold, thinking, looking,
  tiempo, ganas, interes, necesidad, motivo, razon, intencion, experiencia, gente, rastro, hablar, oir, ver, idea,
  pienso, vaya, vayas, incluyas, anadas, agregues, montes, generes, propongas, operar, mantener, pagar, permit*,
  trabajar, funcionar, arrancar, survive, function, manage, cope, get by, get, get away, boot, start, ocupamos, ocupo,
  precis*, requer*, requier*, soporto, soportamos, any, of, pls, actually, currently, definitely, time, say, said,
  saying, mean, decir, dijimos, dije, dicho, digo, diria, diriamos, ocurra, te, le, les, dejes, tanto, permitted,
  option, opcion, fit, fits, suit, suits, right, good, worth, available, disponible, possible, posible, viable,
  justified, justifica*, part, parte, scope, alcance, list, lista, table, cards, menu, priority, prioridad, requirement,
  requisito, essential, desired, acceptable, aceptable, choice, picture, coming, make sense, sense, sentido, tiene,
  aporta*, convence*, encaja*, compensa*, entra, entran, conviene, vale, toca, apetece, cuadra, late, something, algo,
  thing, near, close, cerca, rather, quite, much, know, sabemos, conocemos, trust, confiamos, nothing, creo, creemos,
  haga falta, hagan falta, sepa, anyone, anybody, who, big enough, mature enough, free, less
prepositions: on, in, with, for, to, at, from, under, across, en, con, para, sobre, de, a, al, por
pronouns:
  it, that, them, those, lo, la, los, las, eso, esa, ese, either, ninguno, ninguna, ambos, which, this, thats, itd,
  ello, esto
joins: and, y, e, plus, as well as
alternatives: or, nor, o, ni, u, como, vs, versus
# These mark a change from the mentions before a word of `towards` to one of the same category after it.
moves:
  migr*, move, moves, moved, moving, switch*, rewrit*, rewrote, port, ported, porting, convert*, transition*, chang*,
  went, going, from, paso, cambi*, reescri*, mover*, desde, pasa, pasan, pasar, pasamos, pasando, pasado, pasarnos,
  pasarlo, pasarla, pasaron, pasate, pasalo, movimos, moviendo, movido, mudar, mudamos, mudando, mudarnos, mudanza,
  upgrad*, graduat*, jump, jumping, saltar, saltamos, replatform*, rebuild*, rebuilt, rehac*, reimplement*, cut over
# With no word of `towards`, these deny what follows them.
replaces: replac*, swap*, supersed*, sustitu*, reemplaz*, remplaz*, traded, substitut*
towards: to, with, for, in, into, onto, by, as, a, al, en, por, con, hacia
# Data goes from and to as well.
flows:
  read, reads, reading, write, writes, writing, copy, copies, copying, sync*, consum*, stream*, send*, load*, pull*,
  lee, leen, copia*, datos, data, events, export*, import, imports, etl, dump, dumps, extract*, ingest*, replica*,
  backup*, feed*, fetch*, push*, publish*, forward*, rows, records, messages, files, vuelca*, volcado, envia*, mensajes,
  eventos, sincroniza*, carga*, pipes
origins: from, off, de, del, desde
prefers: prefer*, prefier*
favours:
  over, antes que, mejor que, frente a, than, que, ahead of, por encima de, beats, beat, gana a, wins over, won over
# After these, a later mention in the same slot wins: a database over a database, a CI system over a CI system.
tentative:
  considered, considering, evaluated, looked at, thought about, was thinking, were thinking, suggested, proposed, tried,
  debated, at first, initially, started with, started on, started out, was, we were, they were, planteamos, pensamos en,
  pensabamos, valoramos, evaluamos, probamos, empezamos con, al principio, era, eran, estaba, between, entre, torn,
  previous, former, anterior, original, prototype, prototipo, poc, proof of concept, weighed, weighing, compared,
  toyed with, flirted with, leaning, tempted, tentados, dudabamos, barajamos, barajabamos, consideramos, miramos,
  propuso, propusieron, sugirio, recomendo, recommended, pushed for, wanted, queria, querian, queriamos, ibamos a,
  iba a, was going to, were going to, had planned, began with, began on, began as, started as, empezo, arranco,
  comenzamos con, inicialmente, en un principio, last year, el ano pasado, years ago, hace anos, began life,
  started life, started off, nacio, boss said, boss wants, jefe dice, readme says, docs say, ticket says, wiki says,
  mentions, before, ive used, i have used
# These do the same where a word of `intends` comes between.
present:
  currently, today, right now, at the moment, actualmente, hoy, ahora mismo, old, legacy, antiguo, antigua, viejo,
  vieja, current, actual
intends:
  but, want, wed like, would like, id like, new, target, pero, queremos, quiero, nuevo, nueva, moving, switching,
  forcing, onto, instead, going forward, from now on, a partir de ahora, should be, future, goal, objetivo, destino,
  desired
# These mark a correction: the mention beside one replaces the last of its category.
corrects:
  actually, wait, scratch that, strike that, make that, make it, on second thought, on second thoughts, i mean, i meant,
  sorry, correction, oops, changed my mind, never mind, nevermind, or rather, mejor, mejor dicho, perdon, digo, espera,
  quise decir, pensandolo bien, pensandolo mejor, corrijo, en realidad, al final, edit, errata, typo, i lied, my bad,
  my mistake, whoops, ups, me equivoque, rectifico, miento, quiero decir, o mejor, on reflection, second thoughts,
  change of plan, change of plans, cambio de planes, scrap that, forget that, change that to, hang on, hold on, ah no
# Beside one of these, a later datastore, target or CI system is the one that counts.
prevails:
  now, nowadays, these days, for years, ahora, hoy, hoy en dia, better, fine with, happy with, settled on, settle for,
  went with, chose, picked, decided on, opted for, stick with, sticking with, stay on, staying on, stay with, won, wins,
  in the end, final answer, nos quedamos con, me quedo con, elegimos, optamos por, nos decidimos por, gano, decidimos,
  preferimos, prefiero, prefer, suits us, took its place, takes over, took over, is enough, is plenty, will do, is fine,
  suffices, is sufficient, is all we need, all we need, basta, alcanza, es suficiente, nos vale, nos basta, nos alcanza,
  vamos sobrados, y listo, and thats it
instead: instead, en su lugar
former: the former, the first one, the first, el primero, la primera, lo primero, option one, option a
latter:
  the latter, the second one, the second, el segundo, la segunda, el ultimo, the last one, la ultima, lo segundo,
  option two, option b
# After these, neither of two replaces the other.
together: both, ambos, ambas, los dos, las dos
also:
  also, too, as well, add, both, another, tambien, ademas, anade, agrega, otro, otra, locally, laptop, laptops, en local

# ---- Services

# Each of these stands for a service in that role, in the singular and the plural.
nouns:
  front:
    frontend, front end, front, ui, user interface, web ui, web client, client app, client application, storefront,
    interfaz, interfaz web, fe
  back: backend, back end, api, rest api, restful api, web api, api rest, server side, api server
  gateway: gateway, api gateway, apigateway, bff
  service: web service, webservice, service, microservice, micro service, svc, srv, ms, servicio, microservicio, micro
  app: web server, web app, web application, app, application, webapp, server, site, website, monolith, aplicacion, servidor, monolito, client, cliente
  worker:
    worker, consumer, consumidor, background worker, queue worker, daemon, demonio, headless process, wroker, woker,
    background process, proceso en segundo plano, listener, queue processor, queue consumer, worekr, queue reader,
    trabajador en segundo plano, subscriber, suscriptor, task runner, windows service, background service,
    discord bot, telegram bot, slack bot, bot de telegram, bot de discord
  job:
    job, cron, cronjob, cron job, batch job, scheduled job, scheduled task, tarea programada, trabajo programado,
    proceso batch, batch, cron task, lote, etl job, scheduled script, tarea cron, tarea nocturna, proceso nocturno,
    proceso por lotes, tarea diaria, tarea semanal, tarea mensual, tarea periodica, trabajo nocturno, nightly task,
    daily task, crontab, tareas programadas, rake task
# Each of these runs as a worker beside an app in that language.
runners:
  ruby: sidekiq, resque
  php: horizon
  dotnet: hangfire
  python: celery, rq, dramatiq, arq
  node: bullmq
# These say that what follows is the same thing.
is: is, are, es, son, as, como, which is, that is, which is a, that is a, que es, que es un, it is, in, en, written in
# A front end is written in these too.
browser_languages: typescript, javascript, ts, js, npm, pnpm, package.json
all: all, both, each, every, share, shared, sharing, todos, todas, ambos, ambas, cada, comparten, compartido
hints:
  prisma, socket.io, nodemon, nuget, alembic, bundle exec, npm, pnpm, package.json, typeorm, sequelize, gunicorn, uvicorn, pytest, sqlalchemy, pydantic, requirements.txt,
  pyproject.toml, maven, pom.xml, jdk, openjdk, jvm, tomcat, hibernate, jpa, goroutines, gorm, go.mod, py, ts, js
on_redis: sidekiq, resque, horizon, rq, arq
own_names: front, ui, web, frontend, front end, backend, back end, bff, storefront, sidekiq, horizon
whole: platform, plataforma, idp, saas, developer platform, internal platform, dev platform, plataforma interna
indefinite: a, an, un, una, another, otro, otra, one
another: another, second, separate, otro, otra, segundo, segunda
vague_jobs: job, jobs, batch, lote
vague_workers: consumer, consumers, listener, listeners, subscriber, subscribers, daemon, consumidor, consumidores
proxies: nginx, traefik, kong, envoy, nat, payment, bad, application, app, aws, amazon, internet, ingress, 502, default
theirs: saas, outside, external, third, party, managed, mobile, android, ios, desktop, native, aws, google, amazon, web services, hosting
hosting: static, backup, backups, frontend, front end, estatico, spa, terraform
compares: like, such as, e.g, eg, similar to, as if, unlike, inspired by, for example, ej, ejemplo, even, optionally, maybe
background: consumes, consume, listens, watches, polls, subscribes, background, escucha, async, asynchronous, queue
full_stack: django, rails, ruby on rails, ror, laravel, php, phoenix, next.js, nextjs, next js, next, nuxt, sveltekit, svelte kit
exposed: internet, from outside, outside world
worker_names: bot, crawler, scraper, indexer, processor, ingestor, poller, importer, exporter, mailer, notifier
maybe_workers: notif*, email, mail, process*, schedul*, seed, migrat*
of_kubernetes: ingress, pod, pods, skaffold, configmap, statefulset
wholes: platform, plataforma, idp, saas, project, proyecto, index, volume, network, repo, folder, file, table
vague_fronts: front, fronts, ui, interfaz
machines: servers, servidores, clients, clientes, web servers
mobile: react native
bundled: mern, pern, mevn
set_aside: out of scope, non goals, future plans, future work, roadmap, backlog, fuera de alcance
# A list under one of these names services.
lists: containers, components, modules, parts, pieces, contenedores, componentes, modulos, partes, piezas
# Beside one of these, a worker is a process of the web server or a machine, and a job is a pipeline's.
servers: master, web, gunicorn, uvicorn, uwsgi, puma, unicorn, daphne, cluster, threads, build, deploy, ci, pipeline, runner, jenkins
# With one of these, the back end makes the pages, and there is no front end to deploy.
templates:
  htmx, hotwire, jinja, jinja2, templates, erb, blade, livewire, inertia, inertia.js, thymeleaf, razor, ejs, liveview,
  server rendered, jquery, plantillas
# These are what services are commonly named after. Any other word needs a clearer sign to be a name.
subjects:
  account, accounting, admin, ai, alert, analytics, article, audit, auth, authentication, authorization, autenticacion,
  backoffice, basket, billing, blog, booking, bot, carrito, cart, catalog, catalogo, catalogue, chat, checkout, cms,
  comment, company, content, converter, course, crawler, customer, dashboard, data, delivery, discount, dispatch, driver, project, portal, metric, return, settlement,
  email, employee, entrega, envio, event, expiration, exporter, facturacion, feed, file, fraud, game, identity,
  importer, indexer, inference, ingest, ingestion, ingestor, inventario, inventory, invoice, ledger, listing, loyalty,
  mail, mailer, marketing, media, message, messaging, ml, model, movie, notificacion, notification, notifier, orden,
  order, ordering, pago, patient, payment, pdf, pedido, post, pricing, processing, processor, producer, product,
  producto, profile, publisher, query, quote, rag, rating, recommendation, recommender, report, reporting, reserva,
  reservation, result, review, scheduler, scraper, search, sender, shipment, shipping, shop, sms, stock, store, student,
  subscription, survey, task, ticket, tienda, tracking, transaction, trip, upload, user, usuario, venta, video, vote,
  voting, wallet, warehouse, webhook, correo, support, migrator, planner, poller, fetcher, changelog, cancellation
# These describe a service or its surroundings, and never name one.
technical:
  web, http, https, rest, restful, json, ssl, tls, wsgi, asgi, jwt, oauth, oauth2, sso, dns, cdn, tcp, cors, crud, orm,
  sdk, cli, mvc, ssr, pwa, html, css, sql, nosql, yaml, websocket, socket, proxy, reverse, ingress, load, balancer, lb,
  dockerfile, image, volume, network, port, host, linux, ubuntu, debian, windows, vps, vm, os, pod, namespace, mesh,
  google, amazon, microsoft, apple, android, ios, mobile, movil, desktop, browser, native, managed, external, remote,
  third, party, discovery, registry, eureka, config, configuration, configuracion, flower, pgadmin, phpmyadmin, full-stack, adminer, ollama,
  caddy, apache, envoy, kong, certbot, zookeeper, mlflow, prefect, stripe, openai, cloudflare, swagger, openapi, postman,
  test, testing, demo, sample, example, library, package, dependency, tool, tooling, framework, language, lenguaje, stack,
  technology, tecnologia, architecture, arquitectura, infrastructure, infraestructura, infra, deployment, hosting,
  environment, styling, style, state, note, feature, overview, description, descripcion, summary, context, version,
  setup, step, goal, problem, solution, requirement, communication, comunicacion, orchestration, orquestacion, messaging,
  mensajeria, layer, logic, system, sistema, platform, plataforma, proyecto, repo, monorepo, code, beat,
  fullstack, static, distributed, dedicated, central, independent, multiple, different, various, individual, specific,
  resource, entry, endpoint, route, routing, call, request, instance, process, container, contenedor, name, type, root, per, etc, br, yml, also, made, get,
  gets, got, has, had, works, both, then, component, componente, service layer, role, purpose, choice, why, cd, ours, typesafe,
  driven, mine, core, main, ops, devops, gem, jar, node, backup, dev, build, builder, deps, runner, persistence, concurrency, css,
  common, doc, documentation, script, key, token, secret, lib, util, src, health, tailwind, redux, sass, vite
called:
  called, named, named it, call it, name it, llamado, llamada, llamados, llamadas, se llama, se llaman, de nombre, known as,
  goes by, go by the name, we call, que llamamos, se llame, se llamara, se llamen, que se llame, bajo el nombre,
  con el nombre, con nombre, with the name, under the name, by the name of, dubbed, codenamed, titled, nicknamed,
  llamalo, llamala, llamemoslo, lo llamamos, le decimos, le llamamos, denominado, denominada, aka, name is, nombre es,
  call them, name them, va a llamar, van a llamar, llamarse, llamarlo, llamarla, se va a llamar, se van a llamar
labels: name, nombre
articles: a, an, the, our, my, one, another, un, una, uno, el, la, los, las, nuestro, nuestra, mi, otro, otra
links:
  in, is, are, uses, using, runs on, running, written in, built with, built on, built in, on, with, en, con, es, usa,
  va en, esta en, hecho en, hecha en, escrito en, escrita en, corre en, which is, that is, que es, it is,
  esta desarrollado en, desarrollado en, developed in, esta hecho en, esta hecha en, esta escrito en, run on, corren en,
  van en, lives in, va con, van con, va, hechos en, escritos en, based on, basado en, basada en, made with, made in,
  powered by, should be, will be, sera, son, usan, use, runs, sobre, usando, as, como, que es un, que son, which is a,
  that is a
accompanies: with, con, uses, usa, using, usando
of: de, del
for: for, para, handles, powers, drives, se encarga de, se ocupa de, maneja
calls:
  asks, calls on, calls, call, calling, talks to, talk to, reach, reaches, request to, sends to, forward, proxy to, fetch, talking to, depends on, depends_on, in front of, routes to, routes, proxies,
  forwards, requests to, consumes, consuming, communicates with, connects to, fetches, queries, hits, llama a, llama al,
  habla con, depende de, consume, se comunica con
numbers: {two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, dos: 2, tres: 3, cuatro: 4, cinco: 5, seis: 6}
# Before a time, these make a service a job: "it runs every night".
fires:
  runs, fires, triggered, should run, to run, that run, corre, corra, ejecuta, ejecute, lanza, dispar*, runs on,
  arranque, arranca, se lanza, wakes, wakes up, kicks off, ejecutar, schedule, run, running, ejecutarse, corren,
  ejecutan, executes, executed, lanzar, lance, exits, termina, termine
programs:
  script, process, program, task, import, export, report, proceso, programa, tarea, informe, scheduled, workload,
  periodic, volcado, programado, programada, cleanup, backup, sync, etl, digest, limpieza, respaldo, reporte, rutina,
  routine, tasks, scripts, tareas, procesos, something, algo, bot, binary, binario
periods:
  minute*, hour*, night*, day, days, morning*, evening*, week*, month*, quarter, monday, tuesday, wednesday, thursday,
  friday, saturday, sunday, ten, five, few, minuto*, hora*, noche*, dia, dias, manana*, madrugada*, semana*, mes, lunes,
  viernes, domingo, cinco, diez, quince, weekday*
each: every, each, cada, once a, twice a, times a, todos los, todas las, vez al, veces al, vez por
times:
  schedule, at midnight, on a schedule, first of each, scheduled, programado, programada, a fin de mes, periodic,
  periodically, periodicamente, overnight, de madrugada, por la noche, por las noches, at night, on a timer,
  periodico, periodica, a medianoche, month end, end of month, quarterly, recurring
# These make a job of anything.
timely: nightly, hourly, once a day, once a week, once a month
# These do so after an article: "a scheduled cleanup".
timed: scheduled, periodic, nocturno, nocturna, programado, programada, periodica
# These are done at set times, and are no job.
routines:
  ci, ci cd, pipeline, pipelines, test, tests, release, releases, deploys, deployments, builds, scan, scans, standup,
  meeting, maintenance, users, usuarios, requests, peticiones, despliegues, desplegamos, we deploy, we ship, backed up,
  respaldada, respaldado, peak, peaks, traffic, trafico, crashes, falls over
# Between a program and a broker, these make the program a worker.
consumes:
  consum*, listen*, subscrib*, read, reads, reading, pull*, poll*, process, processes, escuch*, lee, lea, procesa*
# These make a service a worker.
headless:
  no http, sin http, no web port, no port, no ports, no endpoints, no inbound traffic, no ingress, not a web service,
  never serves traffic, serves no traffic, doesnt serve http, does not serve http, no expone http, sin puerto,
  sin puertos, sin endpoints, long running process, in the background, en segundo plano, drains, only consumes,
  just consumes, solo consume, background processing, background tasks, is headless, procesos asincronos,
  proceso asincrono, async processing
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
public: internet, from outside, outside world, public, publicly, internet facing, public facing, customer facing, publico, publica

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
  escrita, varios, varias, principal, empresa, nube, itself, themselves, half, around, layer, tier, sits, talks, sends,
  serves, stays, framwork, rented, own, real, usual, normal, regular, extra, additional, fourth, misma, mismo, sigue,
  siguen, auxiliar, adicional, nuevo, nueva, propio, propia, vive, guarda, after, despues
