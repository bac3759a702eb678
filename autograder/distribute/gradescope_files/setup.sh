#!/usr/bin/env bash
# Gradescope runs this once, as root, in /autograder/source. It makes /autograder/runtime, the one
# folder there that student code may read: Python's libraries, the data and the student's package.
set -euo pipefail
umask 022
export DEBIAN_FRONTEND=noninteractive
source=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
runtime=$(dirname "$source")/runtime

# The system's own, because student code could not read a Python in root's home.
system_python() {
    for python in /usr/bin/python3 /usr/bin/python3.1[1-9]; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
        then
            echo "$python"
            return
        fi
    done
    return 1
}

if ! system_python || ! /sbin/ldconfig -p | grep libseccomp.so.2; then
    apt-get update
    apt-get install -y python3-venv libseccomp2
fi
if ! system_python; then
    # Ubuntu 22.04 has Python 3.10, and only a release candidate of 3.11.
    apt-get install -y software-properties-common
    add-apt-repository -y ppa:deadsnakes/ppa
    apt-get install -y python3.12 python3.12-venv
fi

"$(system_python)" -m venv --clear "$runtime"
"$runtime/bin/python" -m pip install --quiet -r "$source/requirements.txt"
packages=$("$runtime/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R --no-preserve=mode "$source/gradcheck" "$packages"
"$runtime/bin/python" -m compileall -q "$packages/gradcheck" "$source/autograder"
