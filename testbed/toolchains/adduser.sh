#!/bin/sh
# Stands in for BusyBox's adduser and addgroup, whose options differ from Debian's.
set -eu
program=${0##*/}
long=home:,gecos:,shell:,ingroup:,uid:,gid:,system,disabled-password,no-create-home
options=$(getopt -n "$program" -o h:g:s:G:u:k:SDH -l $long -- "$@")
eval "set -- $options"
home='' g='' shell=/bin/sh group='' uid='' system='' create=--create-home
while [ "$1" != -- ]; do
  case $1 in
    -h | --home) home=$2 && shift ;;
    -g | --gecos | --gid) g=$2 && shift ;;
    -s | --shell) shell=$2 && shift ;;
    -G | --ingroup) group=$2 && shift ;;
    -u | --uid) uid=$2 && shift ;;
    -k) shift ;;
    -S | --system) system=1 ;;
    -H | --no-create-home) create=--no-create-home ;;
  esac
  shift
done
shift

if [ $# = 2 ]; then exec usermod --append --groups "$2" "$1"; fi
if [ "$program" = addgroup ]; then exec groupadd ${system:+--system} ${g:+--gid "$g"} "$1"; fi
if [ "$system" ]; then group=${group:-nogroup}; fi
exec useradd $create ${system:+--system} ${uid:+--uid "$uid"} ${group:+--gid "$group"} --comment "$g" \
  --home-dir "${home:-/home/$1}" --shell "$shell" "$1"
