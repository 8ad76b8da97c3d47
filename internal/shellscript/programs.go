package shellscript

import "github.com/slotkit/slotkit/internal/cmdline"

// versioned lists the programs that are also installed with their version in their name.
const versioned = "python pypy pip pipx gem ruby bundle php phpunit node go perl pytest clang-format cmake composer"

// aliases gives one name to programs that take the same commands.
var aliases = []struct{ name, others string }{
	{"python", "py pypy"},
	{"pytest", "py.test"},
	{"make", "gmake mingw32-make"},
	{"mvn", "mvnw mvnd maven"},
	{"gradle", "gradlew"},
	{"cargo", "cross"},
	{"go", "gotip"},
	{"mise", "rtx"},
	{"conda", "mamba micromamba"},
	{"docker", "podman nerdctl"},
	{"bundle", "bundler"},
	{"yarn", "yarnpkg"},
	{"node", "nodejs"},
	{"sed", "gsed"},
	{"awk", "gawk"},
	{"tar", "gtar bsdtar"},
	{"bazel", "bazelisk"},
	{"ruby", "jruby truffleruby"},
}

// packageManagers take any of their many settings as a flag, also before one of packageVerbs.
const (
	packageManagers = "npm pnpm yarn bun pip pipx uv gem composer poetry conda"
	packageVerbs    = "install i add uninstall remove rm update upgrade link global config tool pip run exec test"
	switchFlags     = "--silent --quiet --verbose --debug --global --recursive --parallel --stream --offline --bun --no-*"
)

// singleDash lists the programs whose long flags have one dash.
const singleDash = "go gofmt gofumpt goimports golines mage mvn gradle dotnet xcodebuild terraform tofu cmake ctest find sbt msbuild clang-format java"

// valued lists the flags that take a value, as far as the rules need to tell values from operands.
var valued = []struct{ programs, flags string }{
	{"npm", `--prefix -C -w --workspace --location -L --registry --cache --loglevel --tag --omit --include
		--userconfig --before --install-strategy --script-shell --cpu --os --libc --only --node-options`},
	{"pnpm", "--dir -C --filter -F --location --registry --reporter --store-dir --loglevel --workspace-concurrency --network-concurrency"},
	{"yarn", "--cwd --registry --cache-folder --network-timeout --mode --mutex --network-concurrency --include --exclude --from"},
	{"bun", "--cwd --filter -F --registry --backend --linker"},
	{"pip", "-r -c -e -i -f -t -C --requirement --constraint --editable --index-url --target --prefix --root --python --cache-dir --log --proxy --timeout --retries"},
	{"uv", "-p -r -o --output-file --python --directory --project --target --prefix --cache-dir --config-file --color --group --extra --resolution"},
	{"poetry pdm", "-C -P --directory --project"},
	{"cargo", "-Z -C -p -F -j --config --color --root --package --features --manifest-path --target"},
	{"go", "-C -o -run -list -tags -bench -modfile -coverprofile"},
	{"git", "-C -c --git-dir --work-tree"},
	{"gem", "-i -v -n --install-dir --version --bindir"},
	{"composer", "-d --working-dir"},
	{"docker", "-H -f -p --host --context --config --file --project-name --profile --env-file"},
	{"kubectl helm", "-n -f --namespace --context --kubeconfig"},
	{"make", "-C -f -I -o -W -j? -l? -O? --directory --file --makefile --include-dir"},
	{"ninja", "-C -f -j -k -l -t"},
	{"just", "-f -d --justfile --working-directory"},
	{"task", "-d -t --dir --taskfile"},
	{"rake", "-f -C -I -r -j? --rakefile"},
	{"mvn", "-f -pl -P -s -T -rf -D --file --projects --settings --activate-profiles --threads"},
	{"gradle", "-x -p -b --exclude-task --project-dir --tests"},
	{"cmake", "--build --install --target -t --prefix --install-prefix --config -S -B -G -D"},
	{"meson", "-C -D --destdir --prefix"},
	{"configure", "--prefix"},
	{"rubocop", "-f -c -o -r"},
	{"tox", "-e -f -m -c -x --env --conf --workdir --installpkg"},
	{"nox", "-s -e -t -k -p -f --session --sessions --tags --python"},
	{"pytest", "-k -m -p -c -o -W -n -r"},
	{"sed", "-e -f -l -i? --expression --file"},
	{"perl ruby", "-e -E -I -M -m -r -F -i?"},
	{"awk", "-i -f -v -F --include"},
	{"curl", "-o -H -d -X -u -A -T -F -w -m -x -e -b -c -D --output --output-dir --header --data --request --upload-file --retry"},
	{"wget", "-O -P -o -t -T --output-document --directory-prefix"},
	{"tar", "-C -f --directory --file --exclude"},
	{"sort 7z", "-o"},
	{"unzip", "-d -x -P"},
	{"cp mv ln", "-t -S --target-directory"},
	{"install", "-t -m -o -g --target-directory --mode --owner --group"},
	{"mkdir", "-m --mode"},
	{"touch", "-d -r -t"},
	{"truncate", "-s -r"},
	{"rsync", "-e --exclude --include --filter"},
	{"patch", "-p -i -d -o --input --directory --output"},
	{"conda", "-n -p -c -f --name --prefix --channel --file"},
}

func valuedFlags(program string) string {
	for _, row := range valued {
		if cmdline.OneOf(program, row.programs) {
			return row.flags
		}
	}
	return ""
}
