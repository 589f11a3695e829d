#include "compiler/driver/CommandLine.h"

#include "compiler/driver/CNames.h"
#include "compiler/driver/Failure.h"
#include "compiler/syntax/Source.h"

#include <CLI/CLI.hpp>

#include <format>
#include <map>

namespace winnow::driver {
namespace {

/// Moves out what follows SPEC, when that belongs to the program which the spec compiles to.
std::vector<std::string> takeProgramArguments(std::vector<std::string> &arguments) {
  if (arguments.empty())
    return {};
  const bool checksGradients =
      arguments[0] == "check" && std::ranges::find(arguments, "--gradients") != arguments.end();
  if (arguments[0] != "run" && !checksGradients)
    return {};

  std::vector<std::string> ours{arguments[0]};
  std::vector<std::string> theirs;
  bool isAfterSpec = false;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string &argument = arguments[i];
    const bool isTarget =
        argument == "--target" || argument.starts_with("--target=") || ours.back() == "--target";
    const bool isOurs = !isAfterSpec || isTarget || (checksGradients && argument == "--gradients");
    (isOurs ? ours : theirs).push_back(argument);
    isAfterSpec |= !isTarget && (!argument.starts_with('-') || arguments[i - 1] == "--");
  }
  arguments = std::move(ours);
  return theirs;
}

void refuseUnknownCommand(CLI::App &app, const std::string &word) {
  std::vector<std::string> commands;
  for (const CLI::App *command : app.get_subcommands({}))
    commands.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::find(commands, word) != commands.end())
    return;
  std::optional<std::string> meant = nearestName(word, commands);
  if (word.ends_with(".wn"))
    meant = "run " + word;
  throw UsageError(std::format("unknown command `{}`; {}", word,
                               meant ? std::format("did you mean `winnow {}`?", *meant)
                                     : "`winnow --help` lists the commands"));
}

void describeCommands(CLI::App &app, Request &request) {
  static const std::map<std::string, Target> targets{
      {"cpu", Target::Cpu}, {"cuda", Target::Cuda}, {"opencl", Target::OpenCl}};
  const auto setTarget = [&request](const std::string &name) { request.target = targets.at(name); };
  const auto addVersion = [](CLI::App &command) {
    command.set_version_flag("--version", "winnow " WINNOW_VERSION);
  };

  addVersion(app);
  app.footer("Exit status: 0 done, 1 a fault in the spec or the data, 2 a wrong call.");
  app.require_subcommand(1);

  const auto add = [&](Command command, const std::string &name, const std::string &description) {
    CLI::App *added = app.add_subcommand(name, description);
    addVersion(*added);
    added->preparse_callback([&request, command](std::size_t) { request.command = command; });
    added->add_option("SPEC", request.spec, "A .wn file")->required()->check(CLI::ExistingFile);
    added->add_option_function<std::string>("--target", setTarget, "Where the kernels run")
        ->check(CLI::IsMember(&targets))
        ->default_str("cpu");
    return added;
  };
  const auto addOutput = [&](CLI::App *command, const std::string &description) {
    command->add_option("-o,--output", request.output, description)->type_name("PATH");
  };

  add(Command::Run, "run", "Compile a spec, unless it is cached, and run it")
      ->footer("What follows SPEC goes to the spec: `winnow run SPEC --help` lists its options.");

  addOutput(add(Command::Build, "build", "Make an executable that needs only glibc"),
            "The executable; by default the spec's name without its ending");

  CLI::App *lib = add(Command::Lib, "lib", "Make a C and C++ library of the exported kernels");
  addOutput(lib, "The folder to fill; by default the library's name");
  lib->add_option("--name", request.libraryName,
                  "The library's name, which starts its symbols; by default the spec's")
      ->check([](const std::string &name) {
        return name == toIdentifier(name) ? "" : "must be a C identifier";
      });
  lib->add_option("--depfile", request.depfile, "Write a make rule that lists every input")
      ->type_name("PATH");
  lib->add_flag("--shared", request.isShared, "Make a shared library in place of the static one");
  lib->add_flag_callback(
         "--cached", [&request] { request.command = Command::CachedLib; },
         "Keep a shared library for this machine in the cache, and print its path")
      ->excludes("--output", "--name", "--depfile");

  add(Command::Check, "check", "Check a spec's names, types and shapes")
      ->add_flag_callback(
          "--gradients", [&request] { request.command = Command::CheckGradients; },
          "Also compare its gradients with finite differences; the spec's options follow SPEC");

  CLI::App *emit = add(Command::Emit, "emit", "Print the stages of compilation");
  addOutput(emit, "The file to write; by default standard output");
  emit->add_option("--stage", request.stage, "Print only this stage")->type_name("NAME");
  emit->add_flag("--library", request.emitsLibrary,
                 "Show the exported kernels, not the program; the default if there is no program");
}

} // namespace

std::optional<Request> parseCommandLine(std::vector<std::string> arguments) {
  CLI::App app("Winnow compiles specs for learning from noisy labels.", "winnow");
  Request request;
  describeCommands(app, request);
  if (arguments.empty())
    throw UsageError("a command is needed\n" + app.help());
  refuseUnknownCommand(app, arguments[0]);

  request.programArguments = takeProgramArguments(arguments);
  try {
    std::ranges::reverse(arguments); // CLI11 takes them from the back.
    app.parse(arguments);
  } catch (const CLI::Success &answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError &error) {
    throw UsageError(std::format("{}\nRun with --help to see the options.", error.what()));
  }
  return request;
}

} // namespace winnow::driver
