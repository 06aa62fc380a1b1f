#!/usr/bin/env bash
# wheel.sh SOURCE VERSION WAY: installs the package into a fresh environment of that Python, from a
# folder or from a git URL, and tests it there. It runs in an empty folder.
set -euxo pipefail
source=$1 version=$2 way=$3 work=$PWD
"$source/scripts/install-conda-packages" "$work/env" "python=$version" pip meson-python pybind11 setuptools pytest
mkdir upstream
tar -C "$source" --exclude='./build*' --exclude=./.git --exclude=./output -cf - . | tar -C upstream -xf -
git -C upstream init --quiet
git -C upstream add --all
git -C upstream -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message test

# With the Meson and the options of the build under test, ccache has all objects but the module.
from=./upstream
[[ $way == folder ]] || from=git+file://$work/upstream
MESON=$(command -v meson) CCACHE_BASEDIR=$work TMPDIR=$work \
    env/bin/pip install --no-build-isolation --no-index -Csetup-args=-Dwerror="${WERROR:-false}" "$from"
rm -rf upstream

unset PYTHONPATH
export PATH=$work/env/bin:$PATH
package=$(python3 -c 'import runsheet; print(runsheet.__path__[0])')
[[ $package == "$work"/env/* && -e $package/py.typed && -e $package/_core.pyi ]]
[[ $(runsheet --version) == "runsheet $(python3 -c 'import runsheet; print(runsheet.__version__)')" ]]
runsheet profile -- true
python3 -c 'import runsheet; assert runsheet.load("output")["results"]["id"] == ["profile/true"]'
{ runsheet-torch models.py 2>&1 || (($? == 2)); } | grep 'has no PyTorch'
IS_INSTALLED=1 python3 -B -m pytest -q -p no:cacheprovider "$source"/tests/python/test_{bench,calls,fixture,schema,suite,variants}.py
