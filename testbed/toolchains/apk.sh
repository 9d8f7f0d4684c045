#!/bin/sh
# Stands in for Alpine's apk. `add` installs Debian's packages from the mirror, and other commands do nothing.
set -eu
hidden=/usr/lib/testbed
action='' packages='' skip=''
for word; do
  if [ "$skip" ]; then skip='' && continue; fi
  case $word in
    -t | --virtual | -X | --repository) skip=1 ;;
    -*) ;;
    *)
      if [ -z "$action" ]; then action=$word && continue; fi
      name=${word%%[=~<>]*}
      if [ "$action $name" = "add bash" ]; then ln -sf $hidden/bash /usr/bin/bash; fi
      packages="$packages $(awk -v name="$name" '$1 == name { name = $2; exit } END { print name }' $hidden/packages)"
      ;;
  esac
done
[ "$action" = add ] || exit 0

# Debian's install scripts need Bash.
bash=$(readlink /usr/bin/bash)
ln -sf $hidden/bash /usr/bin/bash
$hidden/apt-get update -qq
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive $hidden/apt-get install -y -qq --no-install-recommends $packages
ln -sf "$bash" /usr/bin/bash
