; The Windows installer, for Inno Setup 6.3 or later. build.py defines Version and Folder. Untried.

[Setup]
AppId=org.reloclab.app
AppName=Relocation Lab
AppVersion={#Version}
; Without administrator rights, {autopf} is the user's own folder of programs.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
DefaultDirName={autopf}\Relocation Lab
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
OutputBaseFilename=reloclab-{#Version}-windows-setup
UninstallDisplayIcon={app}\reloclab-app.exe
Compression=lzma2
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: "desktopicon"; Description: "{cm:CreateDesktopIcon}"

[InstallDelete]
; An earlier release's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Folder}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\Relocation Lab"; Filename: "{app}\reloclab-app.exe"
Name: "{autodesktop}\Relocation Lab"; Filename: "{app}\reloclab-app.exe"; Tasks: desktopicon

[Run]
Filename: "{app}\reloclab-app.exe"; Description: "{cm:LaunchProgram,Relocation Lab}"; Flags: nowait postinstall skipifsilent
