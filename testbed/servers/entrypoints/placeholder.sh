#!/bin/sh
trap exit TERM
httpd -f -p "$PLACEHOLDER_PORT" -h /srv &
wait
