# frozen_string_literal: true

# The part of Homebrew's formula API that pkggen may use, after its Formula Cookbook and API
# reference. There is no method_missing, so anything else, or a misspelling, is an error.

require "digest"
require "fileutils"
require "pathname"
require "shellwords"
require "tmpdir"
require "uri"

HOMEBREW_PREFIX = Pathname(ENV.fetch("HOMEBREW_PREFIX"))

module OS
  MAC = (HOMEBREW_PREFIX/"macos").exist?
  def self.mac? = MAC
  def self.linux? = !MAC
end

module MacOS
  def self.version = OS.mac? ? "15" : raise("MacOS.version on Linux")
end

module Superenv
  def self.shims_path = HOMEBREW_PREFIX/"shims"
end

module Language
  module Python
    def self.site_packages(python)
      "lib/python#{`#{python} -c 'import sys; print(*sys.version_info[:2], sep=".")'`.chomp}/site-packages"
    end
  end
end

class << ENV
  def cc = "cc"
  def cxx = "c++"
  def make_jobs = Integer(fetch("HOMEBREW_MAKE_JOBS", 2))
  def prepend_path(key, path) = store(key, [path, self[key]].compact.join(":"))
  def remove(key, value) = store(key, (fetch(key).split(":") - [value.to_s]).join(":"))
end

class Pathname
  def install(*sources)
    mkpath
    sources.flatten.each { |source| FileUtils.mv source, self }
  end

  def write(content)
    raise "Will not overwrite #{self}" if exist?

    dirname.mkpath
    File.write(self, content)
  end
end

# A stanza's block, which may call only the given methods. Each call is recorded.
class Stanzas
  attr_reader :calls

  def initialize(*allowed, &block)
    @calls = {}
    allowed.each { |name| define_singleton_method(name) { |*args| @calls[name] = args } }
    instance_eval(&block) if block
  end

  def [](name) = calls.dig(name, 0)

  # Downloads only from this machine.
  def stage(target = nil)
    specs = calls.dig(:url, 1) || {}
    Dir.mktmpdir("stage") do |folder|
      Dir.chdir(folder) do
        (specs[:tag] || specs[:revision]) ? check_out(specs) : unpack(specs)
        only, *others = Dir["*"]
        Dir.chdir((others.empty? && File.directory?(only)) ? only : ".") do
          target ? Pathname(target).install(Pathname.pwd.children) : yield
        end
      end
    end
  end

  private

  def local_path
    raise "Failed to download #{self[:url]}" unless self[:url].start_with?("file:///")

    URI::DEFAULT_PARSER.unescape(self[:url].delete_prefix("file://"))
  end

  def check_out(specs)
    raise "Not known to be git: #{self[:url]}" if specs[:using] != :git && !self[:url].end_with?(".git")

    system "git", "clone", "-qc", "advice.detachedHead=false", local_path, ".", exception: true
    system "git", "checkout", "-q", specs[:tag] || specs[:revision], exception: true
    raise "The tag has moved" unless [nil, `git rev-parse HEAD`.chomp].include?(specs[:revision])
  end

  def unpack(specs)
    raise "SHA-256 mismatch: #{local_path}" if Digest::SHA256.file(local_path).hexdigest != self[:sha256]
    return FileUtils.cp(local_path, ".") if specs[:using] == :nounzip || !local_path.match?(/\.(tar\S*|tgz|zip)\z/)

    system "bsdtar", "-xf", local_path, exception: true
  end
end

class Formula
  include FileUtils

  ORDER = [
    :desc, :homepage, :url, :version, :sha256, :license, :revision, :version_scheme, :livecheck, :bottle,
    :keg_only, :depends_on, :uses_from_macos, :on_macos, :on_linux, :conflicts_with, :resource, :patch, :test
  ].freeze

  class << self
    # Every stanza in the order of the file, as [name, *arguments].
    def stanzas = @stanzas ||= []
    def all(name) = stanzas.select { |stanza| stanza.first == name }.map { |stanza| stanza.drop(1) }
    def dependencies = @dependencies ||= []

    (ORDER - [:livecheck, :bottle, :depends_on, :on_macos, :on_linux, :resource, :patch, :test]).each do |name|
      define_method(name) { |*args| record(name, *args) }
    end

    def livecheck(&) = record(:livecheck, Stanzas.new(:url, :regex, :strategy, &))
    def bottle(&) = record(:bottle, Stanzas.new(:root_url, :rebuild, :sha256, &))
    def resource(name, &) = record(:resource, name, Stanzas.new(:url, :sha256, &))
    def patch(strip = :p1, &) = record(:patch, strip, Stanzas.new(:url, :sha256, :directory, :file, &))
    def on_macos(&) = on_system(:on_macos, OS.mac?, &)
    def on_linux(&) = on_system(:on_linux, OS.linux?, &)

    def depends_on(spec)
      record(:depends_on, spec) unless @nested
      dependencies << (spec.is_a?(Hash) ? [spec.keys.first, Array(spec.values.first)] : [spec, []])
    end

    def test(&)
      record(:test)
      define_method(:test, &)
    end

    private

    def on_system(name, holds)
      record(name)
      @nested = true
      yield if holds
      @nested = false
    end

    def record(name, *args)
      last = stanzas.last&.first
      raise "`#{name}` should be put before `#{last}`" if last && ORDER.index(name) < ORDER.index(last)

      stanzas << [name, *args]
    end
  end

  attr_reader :name, :version
  attr_accessor :buildpath, :testpath

  def initialize(name, version)
    @name = name
    @version = version
  end

  def prefix = HOMEBREW_PREFIX/"Cellar"/name/[version, *self.class.all(:revision).first].join("_")
  def pkgshare = share/name
  def opt_pkgshare = HOMEBREW_PREFIX/"opt"/name/"share"/name
  %w[bin include lib libexec sbin share].each { |folder| define_method(folder) { prefix/folder } }

  def caveats = nil
  def resource(name) = self.class.all(:resource).to_h.fetch(name)
  def which(program) = ENV["PATH"].split(":").map { |folder| Pathname(folder)/program }.find(&:executable?)

  def shared_library(name, version = nil)
    infix = version ? ".#{version}" : ""
    OS.mac? ? "#{name}#{infix}.dylib" : "#{name}.so#{infix}"
  end

  def system(program, *args)
    puts "==> #{program} #{args.join(" ")}"
    super([program.to_s, program.to_s], *args.map(&:to_s), exception: true)
  end

  def mkdir(folder, &)
    mkdir_p folder
    Dir.chdir(folder, &) if block_given?
  end

  def inreplace(path, before, after)
    File.binwrite(path, File.binread(path).gsub!(before, after) || raise("inreplace failed: #{path}"))
  end
end

# Only `test do` has these.
module Assertions
  def shell_output(command)
    IO.popen(command, &:read).tap { raise "#{command} failed" unless Process.last_status.success? }
  end

  # As in Minitest, the matcher is a regular expression or plain text.
  def assert_match(matcher, output)
    output.match?(Regexp.union(matcher)) || raise("Expected #{output.inspect} to match #{matcher.inspect}")
  end

  def assert_path_exists(path) = File.exist?(path) || raise("Expected #{path} to exist")
  def refute_path_exists(path) = !File.exist?(path) || raise("Expected #{path} not to exist")
  def assert_empty(list) = list.empty? || raise("Expected #{list} to be empty")
  def refute_empty(list) = list.any? || raise("Expected something, and found nothing")
end
