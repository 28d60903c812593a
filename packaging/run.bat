@echo off
rem Opens Relocation Lab or, with arguments, runs its command line. The first call installs what it needs.
setlocal
set "python=py -3"
set "new_enough=import sys; sys.exit(sys.version_info < (3, 11))"
%python% -c "%new_enough%" 2>nul || set "python=python"
%python% -c "%new_enough%" 2>nul || (
    echo Relocation Lab needs Python 3.11 or later. Get it from python.org. 1>&2
    if "%~1"=="" pause
    exit /b 1
)
%python% "%~dp0environment.py" window || (
    if "%~1"=="" pause
    exit /b 1
)
if "%~1"=="" (
    start "" "%~dp0..\.venv\Scripts\reloclab-app.exe"
    exit /b 0
)
"%~dp0..\.venv\Scripts\reloclab.exe" %*
exit /b %errorlevel%
