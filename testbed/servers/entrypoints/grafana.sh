#!/bin/sh
trap exit TERM
httpd -f -p 3000 -h /srv &
wait
