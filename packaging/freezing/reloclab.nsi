; The Windows installer, for NSIS 3. It installs for the current user, so it needs no administrator.
!searchparse /file "../../sim/reloclab/version.py" `__version__ = "` VERSION `"`
!define NAME "Relocation Lab"
!define WINDOW "$INSTDIR\reloclab-app.exe"
!define COMMAND "$INSTDIR\reloclab.exe"
!define REMOVAL "Software\Microsoft\Windows\CurrentVersion\Uninstall\RelocationLab"
!define CLASSES "Software\Classes"

; Debian's NSIS can make a 64-bit installer, which Wine runs without its 32-bit half.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Unicode true
!endif
Name "${NAME}"
OutFile "../../dist/reloclab-${VERSION}-windows-setup.exe"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
SetCompressorDictSize 64
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${REMOVAL}" InstallLocation

!include MUI2.nsh
!define MUI_ICON "../../build/icon.ico"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro AnnounceFileTypes
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is in use. Close it, and choose Retry." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

!macro RemovePrograms
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "${COMMAND}"
  RMDir /r "$INSTDIR\_internal"
  Delete "${WINDOW}"
  Delete "${COMMAND}"
!macroend

Section
  ; An earlier release's libraries must not mix with these. Another program's are not ours to remove.
  ${If} ${FileExists} "${WINDOW}"
    !insertmacro RemovePrograms
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "../../build/frozen/reloclab/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${WINDOW}"

  WriteRegStr HKCU "${CLASSES}\.reloclab" "" "RelocationLab.Lesson"
  WriteRegStr HKCU "${CLASSES}\RelocationLab.Lesson" "" "${NAME} lesson"
  WriteRegStr HKCU "${CLASSES}\RelocationLab.Lesson\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\RelocationLab.Lesson\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${REMOVAL}" DisplayName "${NAME}"
  WriteRegStr HKCU "${REMOVAL}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${REMOVAL}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${REMOVAL}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${REMOVAL}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${REMOVAL}" NoModify 1
  WriteRegDWORD HKCU "${REMOVAL}" NoRepair 1
SectionEnd

; The user's own files stay, even those saved in the program's folder.
Section Uninstall
  !insertmacro RemovePrograms
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  DeleteRegKey HKCU "${CLASSES}\.reloclab"
  DeleteRegKey HKCU "${CLASSES}\RelocationLab.Lesson"
  DeleteRegKey HKCU "${REMOVAL}"
  !insertmacro AnnounceFileTypes
SectionEnd
