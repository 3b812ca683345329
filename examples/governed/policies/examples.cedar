// Whatever no policy permits is refused.

@id("anyone-reads-history")
permit (principal, action, resource)
when { ["git_log", "git_show", "git_blame"].contains(resource.tool_name) };

@id("short-logs-only")
forbid (principal, action == Tool::GitLog::Action::"execute_tool", resource)
when { context.args.max_count > 50 };

@id("reviewer-reads-files")
permit (principal == Agent::"reviewer", action, resource)
when { ["read_file", "rg_search"].contains(resource.tool_name) };

@id("issues-need-approval")
permit (principal, action == Tool::GithubCreateIssue::Action::"execute_tool", resource)
when { context.has_human_approval };
