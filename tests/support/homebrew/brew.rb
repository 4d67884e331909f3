# frozen_string_literal: true

# A stand-in for the few brew commands that pkggen and its tests run.

require "json"
require_relative "formula"

Encoding.default_external = Encoding::UTF_8
$stdout.sync = true

def tap_folder(name)
  user, repository = name.split("/")
  HOMEBREW_PREFIX/"Library/Taps"/user/"homebrew-#{repository}"
end

def load_formula(full_name)
  raise "Homebrew requires formulae to be in a tap: #{full_name}" if full_name.count("/") != 2

  name = full_name.split("/").last
  path = tap_folder(full_name)/"Formula/#{name}.rb"
  namespace = Module.new
  namespace.module_eval(path.read, path.to_s)
  words = name.sub(/@(?=\d)/, "-aT").tr("+", "x").split(/[-_.]/)
  formula = namespace.const_get(words.map { |word| word.sub(/\A./, &:upcase) }.join, false)
  url, specs = formula.all(:url).first
  scanned = File.basename(specs&.[](:tag) || url)[/(?:\A|[-_])v?(\d+(?:\.\d+)+)(?:\.[a-z.]+2?)?\z/, 1]
  stated = formula.all(:version).dig(0, 0)
  raise "version #{stated} is redundant with version scanned from URL" if stated && stated == scanned

  formula.new(name, stated || scanned || raise("invalid attribute: version (nil)"))
end

# As in brew, only what the formula declares is on PATH, and HOME is thrown away.
def enter_environment(formula, stage, home)
  names = formula.class.dependencies.filter_map { |name, tags| name if tags.empty? || tags.include?(stage) }
  folders = names.map { |name| HOMEBREW_PREFIX/"opt"/name }
  if (missing = folders.find { |folder| !folder.exist? })
    abort "Error: No formulae or casks found for #{missing.basename}.\n==> Searching for similar names..."
  end
  path = [*(Superenv.shims_path if stage == :build), *folders.map { |f| f/"bin" }, HOMEBREW_PREFIX/"system"]
  kept = ENV.select { |key, _| key.start_with?("HOMEBREW_") }
  ENV.replace(kept.merge("PATH" => [*path, "/usr/bin", "/bin"].join(":"), "HOME" => home.to_s))
  ENV.update("USER" => "builder", "LC_ALL" => "C.UTF-8", "HOMEBREW_CC" => "gcc")
  ENV["PIP_CONFIG_FILE"] = (HOMEBREW_PREFIX/"pip.conf").to_s
  home.mkpath
end

def apply_patch(tap, strip, patch)
  folder = Pathname.pwd/(patch[:directory] || ".")
  apply = ->(file) { system "patch", "-g0", "-f", "-#{strip}", in: file.to_s, chdir: folder, exception: true }
  patch[:file] ? apply.call(tap/patch[:file]) : patch.stage { apply.call(Pathname.pwd.children.first) }
end

# After a failure, brew prints three more headings, and asks GitHub about the tap.
def install_or_report(formula)
  formula.install
rescue StandardError
  puts "", "==> Formula", "Tap: a/tap", "==> Configuration", "CPU: a CPU", "==> ENV", "CC: gcc"
  warn "curl: (6) Could not resolve host" unless ENV["HOMEBREW_NO_GITHUB_API"]
  raise
end

def install(full_name)
  formula = load_formula(full_name)
  source = Stanzas.new(:url, :sha256)
  [:url, :sha256].each { |name| source.public_send(name, *formula.class.all(name).first) }
  source.stage do
    formula.buildpath = Pathname.pwd
    enter_environment(formula, :build, formula.buildpath/".brew_home")
    Pathname("#{Dir.home}/.bazelrc").write "startup --output_user_root=#{Dir.home}/_bazel"
    formula.class.all(:patch).each { |strip, patch| apply_patch(tap_folder(full_name), strip, patch) }
    formula.prefix.mkpath
    install_or_report(formula)
    raise "Empty installation" if formula.prefix.empty?
  rescue StandardError, SignalException
    FileUtils.rm_rf formula.prefix.parent
    raise
  ensure
    FileUtils.chmod_R "u+w", ".", force: true
  end
  (formula.prefix/"INSTALL_RECEIPT.json").write JSON.generate(source: { tap: File.dirname(full_name) })
  puts formula.caveats if formula.caveats
end

def run_test(full_name)
  raise "failed to run `/usr/bin/bundle install`!" if (HOMEBREW_PREFIX/"no-gems").exist?

  formula = load_formula(full_name).extend(Assertions)
  raise "Testing requires the latest version of #{full_name}" unless formula.prefix.exist?
  raise "#{full_name} defines no test" if formula.class.all(:test).empty?

  Dir.mktmpdir("test") do |folder|
    formula.testpath = Pathname(folder)
    enter_environment(formula, :test, formula.testpath)
    Dir.chdir(folder) { formula.test }
  end
end

def describe(full_name)
  formula = load_formula(full_name)
  stanzas = formula.class.stanzas.group_by(&:first).transform_values do |calls|
    calls.map { |_, *args| args.map { |arg| arg.is_a?(Stanzas) ? arg.calls : arg } }
  end
  livecheck = formula.class.all(:livecheck).dig(0, 0)
  JSON.generate(class: formula.class.name.split("::").last, version: formula.version, stanzas:,
                dependencies: formula.class.dependencies.to_h, caveats: formula.caveats,
                livecheck: livecheck&.[](:regex)&.source)
end

File.write(HOMEBREW_PREFIX/"commands", "#{ARGV.join(" ")}\n", mode: "a") unless ARGV[0].start_with?("--")
# A developer's command turns developer mode on for good, unless it seems to be on.
if %w[tap-new test].include?(ARGV[0]) && !ENV["HOMEBREW_DEV_CMD_RUN"]
  FileUtils.touch HOMEBREW_PREFIX/"developer-mode"
end
begin
  case ARGV
  in ["--repository", tap] then puts tap_folder(tap)
  in ["tap-new", "--no-git", tap]
    raise "Tap is already installed!" if tap_folder(tap).exist?

    (tap_folder(tap)/"Formula").mkpath
  in ["untap", tap]
    receipts = HOMEBREW_PREFIX.glob("Cellar/*/*/INSTALL_RECEIPT.json")
    raise "Refusing to untap #{tap}" if receipts.any? { |receipt| receipt.read.include?(tap) }

    FileUtils.rm_r tap_folder(tap)
  in ["--cellar"] then puts HOMEBREW_PREFIX/"Cellar"
  in ["--version"] then puts "Homebrew stand-in"
  in ["install", "--build-from-source", *, name] then install(name)
  in ["test", *, name] then run_test(name)
  in ["uninstall", "--formula", name] then FileUtils.rm_r HOMEBREW_PREFIX/"Cellar"/name.split("/").last
  in ["info", "--json", name] then puts describe(name)
  end
rescue => e
  abort "Error: #{e.message}\n#{e.backtrace.first(3).join("\n")}"
end
