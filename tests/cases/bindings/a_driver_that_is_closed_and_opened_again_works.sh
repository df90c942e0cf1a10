#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same static open:libplugin.so close open:libneighbour.so set:0 open:libplugin.so plugin
has out "plugin = 0"
